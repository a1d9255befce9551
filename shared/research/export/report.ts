import { html, raw } from "hono/html";
import markdownIt from "markdown-it";
import { replaceMarks } from "../report/marks.ts";
import { type Markup, SCROLLING_BOX } from "./parts.ts";

const parser = markdownIt({ html: false }).disable("image");
// A file's address opens nothing on a reader's machine, so its link leads to the evidence.
parser.normalizeLink = (url): string => (/^(?:docs|uploads):/.test(url) ? "#evidence" : url);
parser.renderer.rules.table_open = (): string => `${SCROLLING_BOX}<table>`;
parser.renderer.rules.table_close = (): string => "</table></div>\n";
parser.renderer.rules.fence = (tokens, index): string =>
  `${SCROLLING_BOX}<pre dir="ltr"><code>${parser.utils.escapeHtml(tokens[index]?.content ?? "")}</code></pre></div>\n`;

/** A report's Markdown with no image or raw HTML, and with each citation mark as a link to its evidence. */
export function reportOf(markdown: string): Markup {
  const linked = replaceMarks(markdown, (n) => String.raw`[\[${n}\]](#source-${n})`);
  return html`${raw(parser.render(linked))}`;
}
