const { GREETING, SHOP_URL, SHOP_PASSWORD } = process.env;

module.exports = async function greet(query) {
  const name = query.get('name') ?? 'world';
  const shop = await askShop();
  const message = `${GREETING}, ${name}!`;
  return { message, shop, hasPassword: Boolean(SHOP_PASSWORD) };
};

async function askShop() {
  try {
    const headers = { authorization: `Bearer ${SHOP_PASSWORD}` };
    const signal = AbortSignal.timeout(1000);
    const { status } = await fetch(SHOP_URL, { headers, signal });
    return `${SHOP_URL} answers ${status}`;
  } catch {
    return `${SHOP_URL} is out of reach`;
  }
}
