// What the guard loads when the code runs from its source. The build puts a bundle in its place.
require('tsx/cjs');
module.exports = require('./cleanup.ts');
