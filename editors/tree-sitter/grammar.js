// rts for editors. grammar/rts.pest alone says what is valid: this lets a few mistakes pass, such as `[1 -1]`.

/** Loosest first. `^` and the signs in front of a value bind more tightly than all of these. */
const LEVELS = [["||"], ["&&"], ["==", "!=", "<", "<=", ">", ">="], ["..", "..="], ["+", "-"], ["*", "/", "%"]];
const [PREFIX, POWER, POSTFIX] = [7, 8, 9];

/** @param {RuleOrLiteral} item */
const commas = (item) => seq(item, repeat(seq(",", item)), optional(","));

/**
 * The operations over one kind of operand. There are two kinds, because in the head of `if`, `for` and `while` a `{`
 * starts the body and not a node.
 * @param {string} prefix
 * @param {string} operand
 * @returns {RuleBuilders}
 */
const operations = (prefix, operand) => ({
  [`${prefix}unary`]: ($) => prec(PREFIX, seq(field("operator", choice("-", "!")), $[operand])),
  [`${prefix}binary`]: ($) => {
    /** @param {string} sign */
    const between = (sign) => seq(field("left", $[operand]), field("operator", sign), field("right", $[operand]));
    const levels = LEVELS.flatMap((signs, index) => signs.map((sign) => prec.left(index + 1, between(sign))));
    return choice(...levels, prec.right(POWER, between("^")));
  },
  [`${prefix}call`]: ($) => prec(POSTFIX, seq(field("function", $[operand]), $.arguments)),
  [`${prefix}index`]: ($) =>
    prec(POSTFIX, seq($[operand], token.immediate("["), choice(seq($._expression, optional("..")), $.spread), "]")),
  [`${prefix}member`]: ($) => prec(POSTFIX, seq($[operand], ".", field("name", $._name))),
});
const OPERATIONS = ["unary", "binary", "call", "index", "member"];

export default grammar({
  name: "rts",
  word: ($) => $.identifier,
  extras: ($) => [/[\s\u00a0\ufeff]/, $.comment],
  // src/scanner.c reads these. It never gives `_before_body`, which tells it that a node's `{` may come next.
  externals: ($) => [$._line_end, $._number_with_bare_point, $._before_body],

  rules: {
    source_file: ($) => optional($._statements),
    block: ($) => seq("{", optional($._statements), "}"),
    _statements: ($) => choice($._statement, seq(repeat1($._ended), optional($._statement))),
    _ended: ($) => choice(seq($._statement, choice($._line_end, ";", ",")), ";", ","),

    _statement: ($) =>
      choice(
        $.definition,
        $.param,
        $.function,
        $.for,
        $.while,
        $.jump,
        $.import,
        $.field,
        $.spread,
        $.assignment,
        $._expression,
      ),
    definition: ($) => seq(choice("let", "var"), field("name", $._pattern), "=", field("value", $._expression)),
    param: ($) =>
      seq("param", field("name", $._name), "=", field("value", $._expression), optional(seq("in", field("range", $._expression)))),
    function: ($) => seq("fn", field("name", $._name), "(", optional($.parameters), ")", field("body", $.block)),
    for: ($) => seq("for", $._pattern, "in", $._head, field("body", $.block)),
    while: ($) => seq("while", $._head, field("body", $.block)),
    jump: ($) => choice("break", "continue", seq("return", optional($._expression))),
    import: ($) => seq("import", $.string, optional(seq("as", field("alias", $._name)))),
    field: ($) => seq(field("name", choice($._name, $.string)), ":", field("value", $._expression)),
    spread: ($) => seq("..", $._expression),
    assignment: ($) => seq($._expression, choice("=", "+=", "-=", "*=", "/="), $._expression),

    _pattern: ($) => choice($._name, $.unpacking),
    unpacking: ($) => seq("[", optional(commas($._pattern)), "]"),
    parameters: ($) => commas($.parameter),
    parameter: ($) => seq(field("name", $._pattern), optional(seq("=", field("default", $._expression)))),

    _expression: ($) => choice($._atom, $.node, $.closure, $.block, ...OPERATIONS.map((name) => $[name])),
    _head: ($) => choice($._atom, ...OPERATIONS.map((name) => alias($[`head_${name}`], $[name]))),
    ...operations("", "_expression"),
    ...operations("head_", "_head"),
    arguments: ($) => seq(token.immediate("("), optional(commas(choice($.field, $._expression))), ")"),

    _atom: ($) => choice($._name, $.number, $.string, $.color, $.boolean, $.list, $.comprehension, $.parentheses, $.if),
    node: ($) => seq(field("kind", $._name), optional($._before_body), field("body", $.block)),
    closure: ($) => prec.right(seq(choice("||", seq("|", optional($.parameters), "|")), field("body", $._expression))),
    if: ($) => seq("if", $._head, $.block, optional(seq("else", choice($.if, $.block)))),
    parentheses: ($) => seq("(", $._expression, ")"),
    list: ($) => seq("[", optional(commas(choice($._expression, $.spread))), "]"),
    comprehension: ($) => seq("[", choice($._expression, $.spread), $.for_clause, repeat(choice($.for_clause, $.if_clause)), "]"),
    for_clause: ($) => seq("for", $._pattern, "in", $._expression),
    if_clause: ($) => seq("if", $._expression),

    // `param` is a keyword only before a name.
    _name: ($) => choice($.identifier, alias("param", $.identifier)),
    identifier: () => /[_\p{XID_Start}]\p{XID_Continue}*/u,
    number: ($) => choice(/(\d[\d_]*(\.\d[\d_]*)?|\.\d[\d_]*)([eE][+-]?\d[\d_]*)?(deg|rad)?/, $._number_with_bare_point),
    string: () => /"[^"\r\n]*"/,
    color: () => /#([0-9a-fA-F]{3}|[0-9a-fA-F]{6})/,
    boolean: () => choice("true", "false"),
    comment: () => token(choice(/\/\/[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
