/** A document as YAML that reads like the examples. */

import { Document, isCollection, isMap, isScalar, isSeq, type Node, visit } from "yaml";

export const STYLE = { flowCollectionPadding: false, lineWidth: 0 };
const LONGEST_IN_A_LINE = 110; // characters

export function yamlOf(data: unknown): string {
  const document = new Document(data, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node) {
      if (node !== document.contents) layOut(node);
    },
  });
  return document.toString(STYLE);
}

/** What is short stands in one line, but a list of mappings has a line for each. */
export function layOut(node: Node): Node {
  if (isCollection(node) && node.items.length) {
    if (isSeq(node)) node.items.filter(isMap).forEach(layOut);
    const listsMappings = isSeq(node) && node.items.some(isMap);
    const holdsOnlyNumbers = isSeq(node) && node.items.every((item) => isScalar(item));
    node.flow = holdsOnlyNumbers || (!listsMappings && JSON.stringify(node).length < LONGEST_IN_A_LINE);
  }
  return node;
}
