import { FavouriteNamespaces, isNamespaceName } from '../../editor/connection/namespaces';
import { OpsError } from '../../ops';
import { clusterParam, command, namespaceParam, onRows } from '../framework';

const params = { cluster: clusterParam, namespace: namespaceParam };

export const addFavourite = command({
  id: 'addFavourite',
  title: 'Add Namespace to Favourites',
  icon: 'star-empty',
  summary:
    'Lists a namespace first in the tree, even for a user who is not allowed to list namespaces.',
  effect: 'read',
  menus: [
    ...onRows({
      on: ['namespace'],
      notState: 'favourite',
      section: 'view',
      order: 3,
      inline: true,
    }),
    ...onRows({ on: ['cluster'], section: 'view', order: 3 }),
  ],
  params,
  run: ({ cluster, namespace }, { services }) => {
    if (!isNamespaceName(namespace))
      throw new OpsError('InvalidArgument', `"${namespace}" is not a valid name for a namespace.`);
    return services.use(FavouriteNamespaces).set(cluster.alias, namespace, true);
  },
});

export const removeFavourite = command({
  id: 'removeFavourite',
  title: 'Remove Namespace from Favourites',
  icon: 'star-full',
  summary: 'Removes a namespace from the favourites.',
  effect: 'read',
  palette: false,
  menus: onRows({ on: ['namespace'], state: 'favourite', section: 'view', order: 3, inline: true }),
  params,
  run: ({ cluster, namespace }, { services }) =>
    services.use(FavouriteNamespaces).set(cluster.alias, namespace, false),
});
