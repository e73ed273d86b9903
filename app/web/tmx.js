// The corrected sentences as a translation memory, in TMX 1.4.

import { isCorrected, SIDES } from "./sentence.js";
import { unwrapped } from "./text.js";

const XML = "http://www.w3.org/XML/1998/namespace";
/** What XML 1.0 cannot hold, even escaped. */
const NOT_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** Return the corrections that have words on both sides. A deleted sentence is no translation. */
export const correctionsOf = ({ sentences }) =>
  sentences.filter((sentence) =>
    isCorrected(sentence) && sentence.source.text && sentence.target.text
  );

export function asTmx(bitext) {
  const file = document.implementation.createDocument(null, "tmx");
  const add = (parent, tag, attributes = {}) => {
    const element = file.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    parent.append(element, "\n");
    return element;
  };
  file.documentElement.setAttribute("version", "1.4");
  add(file.documentElement, "header", {
    "creationtool": "luong",
    "creationtoolversion": "1",
    "o-tmf": "luong",
    "datatype": "plaintext",
    "segtype": "sentence",
    "adminlang": "en",
    "srclang": bitext.reading.source,
  });
  const body = add(file.documentElement, "body");
  for (const sentence of correctionsOf(bitext)) {
    const unit = add(body, "tu");
    for (const side of SIDES) {
      const variant = add(unit, "tuv");
      variant.setAttributeNS(XML, "xml:lang", bitext.reading[side]);
      add(variant, "seg").append(unwrapped(sentence[side].text.replace(NOT_XML, " ")));
    }
  }
  const declaration = '<?xml version="1.0" encoding="UTF-8"?>\n';
  const parts = [declaration, new XMLSerializer().serializeToString(file), "\n"];
  const name = `corrections.${bitext.reading.source}-${bitext.reading.target}.tmx`;
  return new File(parts, name, { type: "application/x-tmx+xml" });
}
