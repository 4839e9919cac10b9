import { connect, send } from '../shared/host';
import { showMenu } from '../shared/rows';
import type { ToPage } from './protocol';
import { TableView } from './view';

const view = new TableView(send);

connect((message: ToPage) => {
  if (message.type === 'menu') showMenu(message);
  else if (message.type === 'arrive') view.arrive(message);
  else if (message.type === 'clear') view.clear();
  else if (message.type === 'update') view.update(message);
  else view.answer(message);
});
