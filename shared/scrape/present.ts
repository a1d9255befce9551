import type { KrawlError } from "../kernel/errors.ts";
import type { Body } from "../pages/body.ts";
import { convertHtml } from "../pages/convert.ts";
import type { PageLink } from "../pages/links.ts";
import { botChallenge, refuseWall } from "../pages/walls.ts";
import { asPage, select } from "./css.ts";
import type { Content } from "./cut.ts";
import type { View } from "./plan.ts";

export interface Presented {
  title: string;
  /** The main content, whatever the view. */
  text: string;
  links: PageLink[];
  content: Content;
  /** Why it may not be what the caller came for: a sign-in wall, or `page_needs_script`. */
  wall: KrawlError | undefined;
  warnings: string[];
}

/** Makes of a page what the caller asked for. */
export function present(body: Body, url: string, view: View): Presented {
  return body.kind === "html" ? presentHtml(body.html, url, view) : presentText(body, view);
}

function presentText({ title, text }: Extract<Body, { kind: "text" }>, view: View): Presented {
  const page = { title, text, links: [], wall: undefined };
  if (!view.extractRecords && !view.selector) return { ...page, content: text, warnings: [] };
  return {
    ...page,
    content: view.extractRecords ? [] : "",
    warnings: ["It is not HTML, so no selector matched."],
  };
}

function presentHtml(html: string, url: string, view: View): Presented {
  const { selector, extractRecords, mainContent, wordCountThreshold, timeLimit } = view;
  const format = view.format === "html" ? "text" : view.format;
  const converted = convertHtml(html, { url, format, mainContent, wordCountThreshold });
  const page = {
    title: converted.title,
    text: converted.text,
    links: converted.allLinks,
    wall: wallOf(converted),
  };
  const selection = selector && timeLimit.run(html, () => select(selector, { html, url }));
  const kept = selection?.parts.map((part) => part.html).join("\n") ?? html;
  const warnings = selection?.parts.length === 0 ? ["css_selector matched nothing."] : [];

  if (extractRecords) return { ...page, warnings, content: timeLimit.run(html, () => extractRecords(kept)) };
  if (view.format === "html") return { ...page, warnings, content: kept };
  const whole = { url: selection?.baseUrl ?? url, format, mainContent: false, wordCountThreshold };
  if (selection) return { ...page, warnings, content: convertHtml(asPage(selection), whole).data };
  // A page of nothing but links has no main content, and the links are what it has to say.
  const content = converted.text.trim() || !mainContent ? converted.data : convertHtml(html, whole).data;
  return { ...page, content, warnings: content ? [] : ["It holds no text."] };
}

/** A sign-in page is given, since a session may be about to sign in. A bot challenge is never of use. */
function wallOf(page: Parameters<typeof refuseWall>[0]): KrawlError | undefined {
  try {
    return void refuseWall(page);
  } catch (error) {
    if ((error as KrawlError).message === botChallenge().message) throw error;
    return error as KrawlError;
  }
}
