/* The arithmetic against libm, SHA-256 against published and independently made digests, and JSON. */
#include <math.h>

#include "../src/base/json.h"
#include "../src/base/maths.h"
#include "../src/base/sha256.h"
#include "check.h"

static void check_digest(const char *text, size_t size, const char *expected) {
    uint8_t digest[GA_DIGEST_BYTES];
    char hex[2 * GA_DIGEST_BYTES + 1];
    ga_sha256((const uint8_t *)text, size, digest);
    for (int i = 0; i < GA_DIGEST_BYTES; i++) snprintf(hex + 2 * i, 3, "%02x", digest[i]);
    CHECK(!strcmp(hex, expected));
}

static void check_sha256(void) {
    static char letters[1000000];
    memset(letters, 'a', sizeof letters);
    check_digest("abc", 3, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    check_digest(letters, 0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    check_digest(letters, 55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318");
    check_digest(letters, 56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a");
    check_digest(letters, 64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb");
    check_digest(letters, 1000000, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

static void check_maths(void) {
    for (int round = 0; round < 20000; round++) {
        double x = exp(random_within(60)), turns = random_within(1000), cosine, sine;
        float power = random_within(60);
        CHECK(fabs(ga_sqrt(x) / sqrt(x) - 1) < 1e-15);
        CHECK(fabs(ga_log(x) - log(x)) < 1e-13);
        CHECK(fabs(ga_log_float((float)x) - log(x)) < 1e-5);
        CHECK(fabs(ga_inverse_root((float)x) * sqrt(x) - 1) < 3e-7);
        CHECK(fabs(ga_exp(power) / exp(power) - 1) < 4e-7);
        ga_cos_sin(turns, &cosine, &sine);
        CHECK(fabs(cosine - cos(2 * GA_PI * turns)) < 1e-11 && fabs(sine - sin(2 * GA_PI * turns)) < 1e-11);
    }
    CHECK(ga_log(1) == 0 && ga_sqrt(0) == 0 && ga_clamp(NAN, -3, 2) == -3);
    CHECK(!ga_finite(NAN) && !ga_finite(-INFINITY) && ga_finite(1e308));
}

static void check_json_numbers(void) {
    for (int round = 0; round < 2000; round++) {
        char text[32];
        double x = random_within(1) * exp(random_within(20));
        snprintf(text, sizeof text, "%.*g", round % 2 ? 17 : 6, x);
        double expected = strtod(text, NULL), found = ga_json_number(ga_bytes_of(text), 0);
        CHECK(fabs(found - expected) <= (round % 2 ? 1e-15 * fabs(x) : 0));
    }
    const char *refused[] = {"-", "1e", "1.5x", "\"1\"", "NaN", "Infinity", "1e999", "[1]"};
    for (size_t i = 0; i < GA_COUNT(refused); i++)
        CHECK(!ga_finite(ga_json_number(ga_bytes_of(refused[i]), 0)));
}

static void check_json_texts(void) {
    ga_json object =
        ga_bytes_of("{\"a\": {\"name\": \"]}\\\"\"},\n \"name\" : "
                    "\"Zo\\u00EB\\t\\\\\\ud83d\\udeb6\\udc80\xc3\xa9\", \"list\": [[1, 2], null, true]}");
    const char expected[] = "Zo\xc3\xab\t\\\xf0\x9f\x9a\xb6\xed\xb2\x80\xc3\xa9";
    char text[sizeof expected];
    CHECK(ga_json_text(ga_json_member(object, "name"), text, sizeof text).data && !strcmp(text, expected));
    CHECK(!ga_json_text(ga_json_member(object, "name"), text, sizeof text - 1).data);
    ga_json list = ga_json_member(object, "list");
    CHECK(ga_json_number(ga_json_item(ga_json_item(list, 0), 1), 0) == 2);
    CHECK(ga_json_number(ga_json_item(list, 1), 7) == 7 && ga_json_number(ga_json_item(list, 2), 7) == 1);
    CHECK(!ga_json_item(list, 3).size && !ga_json_member(object, "absent").size);
    for (object.size -= 2; object.size; object.size--) CHECK(!ga_json_member(object, "list").size);
}

int main(void) {
    check_sha256();
    check_maths();
    check_json_numbers();
    check_json_texts();
}
