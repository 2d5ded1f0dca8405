// The scene's nodes as a tree, and a search through them. A row is made when it is first to be seen.

import { Bone, Camera, Light, type Object3D } from "three";
import { button, element } from "../dom";
import { type Model, nameOf } from "../scene/model";
import { isPrimitive, isShown, shapesIn } from "../scene/shapes";
import type { Heirs } from "./heirs";

const ROWS_AT_ONCE = 300;
const DEEPEST_INDENT = 12;

export function labelOf(part: Object3D): string {
  if (nameOf(part)) return nameOf(part);
  if (part instanceof Camera) return part.name || "(camera)";
  if (part instanceof Light) return "(light)";
  if (part instanceof Bone) return "(bone)";
  return isPrimitive(part) ? "(shape)" : "(group)";
}

export class Tree {
  readonly search = element("input", {
    type: "search",
    placeholder: "Search the parts",
    ariaLabel: "Search the parts",
  });
  readonly list = element("div", { className: "tree", role: "tree" });
  private model: Model | null = null;
  private marked: Object3D | null = null;
  private opened = new Set<Object3D>();
  /** How many of its children each part shows, where that is more than at first. */
  private readonly lengths = new Map<Object3D, number>();
  private readonly rows = new Map<Object3D, HTMLElement>();

  constructor(private readonly onChoice: (part: Object3D) => void) {
    this.search.oninput = () => this.draw();
  }

  show(model: Model, heirs: Heirs): void {
    const stillOpen = [...this.opened].flatMap((part) => heirs.get(part) ?? []);
    this.model = model;
    this.opened = new Set(model.parts.size < 30 ? model.parts : stillOpen);
    this.lengths.clear();
    this.draw();
  }

  /** Opens the way to it, and scrolls it into sight. */
  mark(part: Object3D | null): void {
    this.marked = part;
    if (part && !this.rows.has(part)) this.search.value = "";
    for (let above = part?.parent; above; above = above.parent) this.opened.add(above);
    this.draw();
    if (part) this.rows.get(part)?.scrollIntoView({ block: "nearest" });
  }

  dimHidden(): void {
    const anyIsHidden = !this.model?.shapes.every(isShown);
    for (const [part, row] of this.rows) {
      const shapes = anyIsHidden ? shapesIn(part) : [];
      row.classList.toggle("dim", shapes.length > 0 && !shapes.some(isShown));
    }
  }

  private draw(): void {
    const { model } = this;
    if (!model) return;
    const sought = this.search.value.trim().toLowerCase();
    const hadFocus = this.list.contains(document.activeElement);
    this.rows.clear();
    this.list.replaceChildren();
    if (sought) this.addMatches([...model.parts].filter((part) => nameOf(part).toLowerCase().includes(sought)));
    else this.addChildren(model, model.root, 0);
    if (hadFocus && this.marked) this.rows.get(this.marked)?.querySelector<HTMLElement>(".name")?.focus();
    this.dimHidden();
  }

  private addMatches(matches: Object3D[]): void {
    for (const part of matches.slice(0, ROWS_AT_ONCE)) this.addRow(part, 0, false);
    if (!matches.length) this.list.append(element("p", {}, "No part has that in its name."));
    if (matches.length > ROWS_AT_ONCE)
      this.list.append(element("p", {}, `${matches.length - ROWS_AT_ONCE} more match.`));
  }

  private addChildren(model: Model, parent: Object3D, depth: number): void {
    const children = model.partsUnder(parent);
    const length = this.lengths.get(parent) ?? ROWS_AT_ONCE;
    const wayToMarked = new Set([this.marked]);
    this.marked?.traverseAncestors((above) => wayToMarked.add(above));
    for (const part of children.filter((child, number) => number < length || wayToMarked.has(child))) {
      const hasChildren = model.partsUnder(part).length > 0;
      this.addRow(part, depth, hasChildren);
      if (hasChildren && this.opened.has(part)) this.addChildren(model, part, depth + 1);
    }
    if (children.length <= length) return;
    const showMore = () => {
      this.lengths.set(parent, 2 * length);
      this.draw();
    };
    this.list.append(button(`More of ${children.length.toLocaleString("en")}`, showMore));
  }

  private addRow(part: Object3D, depth: number, hasChildren: boolean): void {
    const isOpen = this.opened.has(part);
    const toggle = () => {
      if (!this.opened.delete(part)) this.opened.add(part);
      this.draw();
    };
    const twisty = hasChildren ? button(isOpen ? "▾" : "▸", toggle, isOpen ? "Close" : "Open") : element("span");
    const name = Object.assign(
      button(labelOf(part), () => this.onChoice(part)),
      { className: "name" },
    );
    const row = element("div", { role: "treeitem", ariaLabel: labelOf(part), ariaLevel: `${depth + 1}` }, twisty, name);
    row.ariaSelected = String(part === this.marked);
    if (hasChildren) row.ariaExpanded = String(isOpen);
    row.style.paddingLeft = `${0.7 * Math.min(depth, DEEPEST_INDENT)}em`;
    this.rows.set(part, row);
    this.list.append(row);
  }
}
