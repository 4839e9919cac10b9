import * as vscode from 'vscode';
import {
  describeBound,
  formatQuantity,
  GAUGED,
  quantityFault,
  resourceFault,
  settingsOf,
  type Bound,
  type Gauged,
  type PlacedContainer,
  type ResourceEdit,
  type Usage,
} from '../../ops';
import { ask, pick, type Choices } from '../ui/prompts';

interface Field {
  readonly bound: Bound;
  readonly resource: Gauged;
}

/** Memory comes first, as it is what stops a container. */
const FIELDS = GAUGED.toReversed().flatMap(({ resource }): Field[] => [
  { bound: 'limits', resource },
  { bound: 'requests', resource },
]);

/** Lets a person change one value after another. `usage` is the workload's. */
export async function askResources(
  title: string,
  container: PlacedContainer,
  usage: Usage | undefined,
): Promise<ResourceEdit> {
  const presentOf = ({ bound, resource }: Field) => container.resources?.[bound]?.[resource];
  const useOf = ({ resource }: Field) => describeUse(usage, container.name, resource);
  let edit: ResourceEdit = {};
  const editedOf = ({ bound, resource }: Field) => edit[bound]?.[resource];
  const withTyped = (field: Field, typed: string): ResourceEdit => {
    const { [field.resource]: replaced, ...others } = edit[field.bound] ?? {};
    const isSame = typed === (presentOf(field) ?? '');
    return {
      ...edit,
      [field.bound]: isSame ? others : { ...others, [field.resource]: typed || null },
    };
  };

  for (;;) {
    const rows = FIELDS.map((field) => {
      const edited = editedOf(field);
      const values = [presentOf(field), ...(edited === undefined ? [] : [edited])];
      return {
        label: describeBound(field).replace(/^./, (first) => first.toUpperCase()),
        description: `${values.map((each) => each ?? 'none').join(' → ')} · ${useOf(field)}`,
        value: field,
      };
    });
    const field = await pick<Field | 'done'>([...endingFor(container, edit), ...rows], {
      title,
      placeholder: `Choose what to change in container ${container.name}`,
      sticky: true,
    });
    if (field === 'done') return edit;

    const [request, limit] = (['requests', 'limits'] as const).map(
      (bound) => presentOf({ ...field, bound }) ?? 'none',
    );
    const edited = editedOf(field);
    const typed = await ask({
      title,
      prompt: `The ${describeBound(field)} of container ${container.name}. Now: request ${request}, limit ${limit}, ${useOf(field)}. Leave it empty for none.`,
      value: edited === undefined ? presentOf(field) : (edited ?? ''),
      // A message takes the place of the prompt, so it repeats the figures.
      check: (text) => {
        const fault = text.trim() && quantityFault(field.resource, text.trim());
        return fault
          ? `${fault} Now: request ${request}, limit ${limit}, ${useOf(field)}.`
          : undefined;
      },
    });
    edit = withTyped(field, typed.trim());
  }
}

/** The way on, or else what stands in it. A request may be above its limit until both are typed. */
function endingFor(container: PlacedContainer, edit: ResourceEdit): Choices<'done'> {
  if (settingsOf(edit).length === 0) return [];
  const fault = resourceFault(container, edit);
  return fault
    ? [{ label: fault, iconPath: new vscode.ThemeIcon('error') }]
    : [{ label: 'Continue', iconPath: new vscode.ThemeIcon('check'), value: 'done' }];
}

/** A limit holds for each pod alone, so the busiest one counts. */
function describeUse(usage: Usage | undefined, container: string, resource: Gauged): string {
  const amounts = (usage?.parts ?? [])
    .flatMap(({ parts = [] }) => parts)
    .filter(({ name }) => name === container)
    .map((part) => part[resource].used);
  if (amounts.length === 0) return 'use not measured';
  const most = formatQuantity(resource, Math.max(...amounts));
  return amounts.length === 1
    ? `uses ${most}`
    : `uses ${most} in the busiest of ${amounts.length} pods`;
}
