import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { isWebUrl } from "../format.ts";

/** Names the page, and takes the focus that a change of page has dropped, so that a screen reader says it. */
export function Title({ children }: { children: string }): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${children} · Krawl`;
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  }, [children]);
  return (
    <h1 ref={heading} tabIndex={-1} dir="auto">
      {children}
    </h1>
  );
}

/** Every address that comes from a page or a provider is shown through this. Only http(s) becomes a link. */
export function WebLink({ url, children }: { url: string; children: ComponentChildren }): VNode {
  if (!isWebUrl(url)) return <span>{children}</span>;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** A source's own words, with their lines. Code and tables get a font in which their columns line up. */
export function Verbatim({ text }: { text: string }): VNode {
  const isLaidOut = /^[ >]*(?:```|~~~|\|)|\n(?: {2}|\t)/m.test(text);
  return (
    <div class={isLaidOut ? "verbatim laid-out" : "verbatim"} dir="auto">
      {text}
    </div>
  );
}

export function Logo(): VNode {
  return (
    <span class="logo">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="M8 6v12m8.5-12L11 12l5.5 6" />
      </svg>
      Krawl
    </span>
  );
}

interface ChoicesProps<Name extends string> {
  label: string;
  names: readonly Name[];
  chosen: Name;
  onChoose: (name: Name) => void;
}

export function Choices<Name extends string>({ label, names, chosen, onChoose }: ChoicesProps<Name>): VNode {
  return (
    <fieldset class="choices" aria-label={label}>
      {names.map((name) => (
        <button key={name} type="button" aria-pressed={name === chosen} onClick={() => onChoose(name)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}
