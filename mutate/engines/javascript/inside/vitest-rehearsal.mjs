// Tests that use nothing but Vitest. A worker runs them before it forks, so that V8 compiles the
// runner, the matchers and the reporting of a failure once, and not in every fork.
const ROUNDS = 12;

export function rehearse({ describe, expect, test }) {
  const sample = (last) => [{ name: 'a', sizes: [1, last], inner: { on: true, none: null } }];
  for (let round = 0; round < ROUNDS; round++) {
    describe('rehearsal', () => {
      test('passes', async () => {
        expect(round).toBe(round);
        expect(sample(2)).toEqual(sample(2));
        expect(sample(2)).toStrictEqual(sample(2));
        expect(() => JSON.parse('')).toThrow();
      });
      test('fails on a value', () => expect('a').toBe('b'));
      test('fails on a structure', () => expect(sample(2)).toEqual(sample(3)));
    });
  }
}
