// The colours of frames. They are light in both themes, for dark text.

import { functions } from "functions";

export const NEUTRAL = "hsl(0 0% 84%)";
export const MATCH = "hsl(310 85% 72%)";
/** It lies over frames that are beside the point. */
export const VEIL = "hsl(0 0% 86% / 0.6)";
export const FRAME_INK = "#1c2026";

/** By object. Neighbours differ a little. @param {number} number */
export const colourOf = (number) =>
  `hsl(${functions[number].hue} 62% ${72 + 2 * (functions[number].name.length % 5)}%)`;

/** Red grew and blue shrank. What is within the noise is grey.
 * @param {number} cost @param {number} before @param {unknown} isReal */
export function colourOfChange(cost, before, isReal) {
  if (!isReal || cost === before) return NEUTRAL;
  const strength = Math.sqrt(Math.abs(cost - before) / (Math.abs(cost) + Math.abs(before)));
  return `hsl(${cost > before ? 4 : 215} ${85 * Math.min(1, 3 * strength)}% ${86 - 22 * strength}%)`;
}
