// The two tokens that need a look ahead: a line end that ends a statement, and a number such as `2.`.

#include "tree_sitter/parser.h"

enum Token { LINE_END, NUMBER_WITH_BARE_POINT, BEFORE_BODY };

static bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }
static bool is_line_end(int32_t c) { return c == '\n' || c == '\r'; }
static bool is_space(int32_t c) { return c == ' ' || c == '\t' || c == 0xa0 || c == 0xfeff; }
static bool starts_name(int32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c > 0x7f && !is_space(c));
}

static bool take(TSLexer *lexer, int32_t c) {
    if (lexer->lookahead != c) return false;
    lexer->advance(lexer, false);
    return true;
}

static bool take_word(TSLexer *lexer, const char *word) {
    while (*word && take(lexer, *word)) word++;
    return !*word;
}

static bool take_digits(TSLexer *lexer) {
    if (!is_digit(lexer->lookahead)) return false;
    while (is_digit(lexer->lookahead) || lexer->lookahead == '_') lexer->advance(lexer, false);
    return true;
}

// After a `/`: whether a comment follows, which is passed over.
static bool take_comment(TSLexer *lexer) {
    if (take(lexer, '/')) {
        while (!lexer->eof(lexer) && !is_line_end(lexer->lookahead)) lexer->advance(lexer, false);
        return true;
    }
    if (!take(lexer, '*')) return false;
    while (!lexer->eof(lexer)) {
        if (!take(lexer, '*')) lexer->advance(lexer, false);
        else if (take(lexer, '/')) break;
    }
    return true;
}

static bool blank_follows(TSLexer *lexer) {
    return is_space(lexer->lookahead) || is_line_end(lexer->lookahead) || (take(lexer, '/') && take_comment(lexer));
}

// Whether the next line that holds code belongs to the statement before it.
static bool continues(TSLexer *lexer, bool may_open_body) {
    while (!lexer->eof(lexer)) {
        int32_t first = lexer->lookahead;
        lexer->advance(lexer, false);
        if (is_space(first) || is_line_end(first) || (first == '/' && take_comment(lexer))) continue;
        switch (first) {
        case '+': case '*': case '/': case '%': case '^': case '<': case '>': return true;
        case '=': case '!': return take(lexer, '=');
        case '&': case '|': return take(lexer, first);
        case '-': return blank_follows(lexer);
        case '.': return take(lexer, '.') ? take(lexer, '=') || blank_follows(lexer) : !is_digit(lexer->lookahead);
        case '{': return may_open_body;
        case 'e': return take_word(lexer, "lse") && !starts_name(lexer->lookahead) && !is_digit(lexer->lookahead);
        default: return false;
        }
    }
    return false;
}

// `2.` and `2.e3`, but not the start of `2..3` or `2.abs()`.
static bool number_with_bare_point(TSLexer *lexer) {
    if (!take_digits(lexer) || !take(lexer, '.')) return false;
    if (take(lexer, 'e') || take(lexer, 'E')) {
        if (!take(lexer, '+')) take(lexer, '-');
        if (!take_digits(lexer)) return false;
        if (starts_name(lexer->lookahead) && !take_word(lexer, lexer->lookahead == 'd' ? "deg" : "rad")) return false;
    } else if (lexer->lookahead == '.' || is_digit(lexer->lookahead) || starts_name(lexer->lookahead)) {
        return false;
    }
    lexer->mark_end(lexer);
    return true;
}

bool tree_sitter_rts_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
    (void)state;
    // Only while the parser recovers from an error is every token valid.
    if (valid[NUMBER_WITH_BARE_POINT] && valid[BEFORE_BODY]) return false;
    while (is_space(lexer->lookahead) || (!valid[LINE_END] && is_line_end(lexer->lookahead))) {
        lexer->advance(lexer, true);
    }
    if (is_line_end(lexer->lookahead)) {
        lexer->mark_end(lexer);
        lexer->result_symbol = LINE_END;
        return !continues(lexer, valid[BEFORE_BODY]);
    }
    lexer->result_symbol = NUMBER_WITH_BARE_POINT;
    return valid[NUMBER_WITH_BARE_POINT] && number_with_bare_point(lexer);
}

// The scanner has no state.
void *tree_sitter_rts_external_scanner_create(void) { return NULL; }
void tree_sitter_rts_external_scanner_destroy(void *state) { (void)state; }

unsigned tree_sitter_rts_external_scanner_serialize(void *state, char *buffer) {
    (void)state, (void)buffer;
    return 0;
}

void tree_sitter_rts_external_scanner_deserialize(void *state, const char *buffer, unsigned length) {
    (void)state, (void)buffer, (void)length;
}
