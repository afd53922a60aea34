// The functions that `tree-sitter generate` gives grammar.js.

type Rule = { type: string };
type RuleOrLiteral = Rule | RegExp | string;
type Symbols = Record<string, Rule>;
type RuleBuilders = Record<string, ($: Symbols) => RuleOrLiteral>;
type Precedence = ((level: number, rule: RuleOrLiteral) => Rule) & ((rule: RuleOrLiteral) => Rule);

declare const prec: Precedence & { left: Precedence; right: Precedence };
declare const token: ((rule: RuleOrLiteral) => Rule) & { immediate(rule: RuleOrLiteral): Rule };
declare function alias(rule: RuleOrLiteral, name: Rule): Rule;
declare function choice(...rules: RuleOrLiteral[]): Rule;
declare function field(name: string, rule: RuleOrLiteral): Rule;
declare function optional(rule: RuleOrLiteral): Rule;
declare function repeat(rule: RuleOrLiteral): Rule;
declare function repeat1(rule: RuleOrLiteral): Rule;
declare function seq(...rules: RuleOrLiteral[]): Rule;
declare function grammar(parts: {
  name: string;
  word: ($: Symbols) => Rule;
  extras: ($: Symbols) => RuleOrLiteral[];
  externals: ($: Symbols) => Rule[];
  rules: RuleBuilders;
}): unknown;
