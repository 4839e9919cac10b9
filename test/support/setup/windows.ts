import { installWine } from '../../../scripts/machine/wine';

export default installWine;
