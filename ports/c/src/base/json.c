#include "json.h"

#include "maths.h"

enum { END = -1, MAX_EXPONENT = 400 };

static int peek(const ga_reader *text) {
    return text->failed || !text->left ? END : *text->next;
}

static bool take(ga_reader *text, int wanted) {
    return peek(text) == wanted && ga_read(text, 1);
}

static bool is_blank(int byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static void skip_blanks(ga_reader *text) {
    while (is_blank(peek(text))) ga_read(text, 1);
}

/* Reads up to the first blank or separator that lies outside all strings and brackets. */
static ga_json read_value(ga_reader *text) {
    skip_blanks(text);
    ga_json value = {text->next, text->left};
    size_t depth = 0;
    bool quoted = false;
    for (int byte; (byte = peek(text)) != END; ga_read(text, 1)) {
        bool closes = byte == '}' || byte == ']';
        if (byte == '"') quoted = !quoted;
        if (quoted) {
            if (byte == '\\') ga_read(text, 1);
            continue;
        }
        if (!depth && (closes || byte == ',' || byte == ':' || is_blank(byte))) break;
        depth = depth + (byte == '{' || byte == '[') - closes;
    }
    value.size = ga_require(text, !depth && !quoted) ? value.size - text->left : 0;
    skip_blanks(text);
    return value;
}

ga_reader ga_json_items(ga_json container) {
    ga_reader items = ga_reader_of(container);
    skip_blanks(&items);
    ga_require(&items, take(&items, '{') || take(&items, '['));
    return items;
}

bool ga_json_next(ga_reader *items, ga_json *key, ga_json *value) {
    if (key) {
        *key = read_value(items);
        ga_require(items, take(items, ':'));
    }
    *value = read_value(items);
    take(items, ',');
    return value->size;
}

ga_json ga_json_member(ga_json object, const char *key) {
    ga_json name, value;
    for (ga_reader members = ga_json_items(object); ga_json_next(&members, &name, &value);)
        if (ga_json_is(name, key)) return value;
    return (ga_json){0};
}

ga_json ga_json_item(ga_json array, size_t index) {
    ga_json value;
    for (ga_reader items = ga_json_items(array); ga_json_next(&items, NULL, &value);)
        if (!index--) return value;
    return (ga_json){0};
}

/* Appends decimal digits to `number`, and returns how many there were. */
static double read_digits(ga_reader *text, double *number) {
    double count = 0;
    for (; peek(text) >= '0' && peek(text) <= '9'; count++)
        *number = 10 * *number + (ga_read_unsigned(text, 1) - '0');
    return count;
}

/* Exact for up to 15 digits and powers of ten up to 22, and otherwise off by a last bit or two. */
double ga_json_number(ga_json value, double absent) {
    if (!value.size || ga_text_is(value, "null")) return absent;
    if (ga_text_is(value, "true") || ga_text_is(value, "false")) return *value.data == 't';
    ga_reader text = ga_reader_of(value);
    double digits = 0, exponent = 0, power = 1, sign = take(&text, '-') ? -1 : 1;
    ga_require(&text, read_digits(&text, &digits) > 0);
    double decimals = take(&text, '.') ? read_digits(&text, &digits) : 0;
    if (take(&text, 'e') || take(&text, 'E')) {
        bool negative = !take(&text, '+') && take(&text, '-');
        ga_require(&text, read_digits(&text, &exponent) > 0);
        if (negative) exponent = -exponent;
    }
    exponent -= decimals;
    for (int i = 0; i < ga_min(ga_abs(exponent), MAX_EXPONENT); i++) power *= 10;
    return ga_read_whole(&text) ? sign * (exponent < 0 ? digits / power : digits * power) : GA_NAN;
}

bool ga_json_is(ga_json value, const char *text) {
    return value.size >= 2 && *value.data == '"' &&
           ga_text_is((gaitauth_bytes){value.data + 1, value.size - 2}, text);
}

static uint32_t read_hex(ga_reader *text) {
    uint32_t code = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t digit = ga_read_unsigned(text, 1);
        code = code << 4 | ((digit + (digit > '9' ? 9 : 0)) & 0xf);
    }
    return code;
}

/* The character that follows a backslash. A surrogate without its partner is kept, as Python keeps it. */
static uint32_t read_escape(ga_reader *text) {
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    uint32_t code = ga_read_unsigned(text, 1);
    for (size_t i = 0; letters[i]; i++)
        if (code == (uint32_t)letters[i]) return (uint32_t)meanings[i];
    if (code != 'u') return code;
    code = read_hex(text);
    ga_reader ahead = *text;
    uint32_t low = take(&ahead, '\\') && take(&ahead, 'u') ? read_hex(&ahead) : 0;
    if (code >> 10 != 0xd800 >> 10 || low >> 10 != 0xdc00 >> 10) return code;
    *text = ahead;
    return 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
}

static void write_utf8(gaitauth_buffer *out, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    ga_write_unsigned(out, leads[following] | code >> 6 * following, 1);
    while (following--) ga_write_unsigned(out, 0x80 | (code >> 6 * following & 0x3f), 1);
}

gaitauth_bytes ga_json_text(ga_json value, char *to, size_t capacity) {
    ga_reader text = ga_reader_of(value);
    gaitauth_buffer out = {(uint8_t *)to, capacity, 0};
    ga_require(&text, take(&text, '"'));
    while (!text.failed && !take(&text, '"'))
        if (take(&text, '\\'))
            write_utf8(&out, read_escape(&text));
        else
            ga_write_unsigned(&out, ga_read_unsigned(&text, 1), 1);
    ga_write(&out, "", 1);
    bool whole = ga_read_whole(&text) && out.size <= capacity;
    return whole ? (gaitauth_bytes){out.data, out.size - 1} : (gaitauth_bytes){0};
}
