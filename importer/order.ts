/** Sorts as people count, c8 before c16, and the same in every locale. */
export const byNumbers = new Intl.Collator('en', { numeric: true }).compare;
