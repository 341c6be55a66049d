/** At most `max` characters, the last of them an ellipsis if any were cut. No character is cut in half. */
export function clip(text: string, max: number = 80): string {
  const characters = [...text.slice(0, 2 * max + 1)];
  return characters.length > max ? `${characters.slice(0, max - 1).join('')}…` : text;
}
