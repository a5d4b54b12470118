/* Carries a script of calls out. harness/calls.rs describes what it reads and writes. The table of calls follows it.
   It uses only stdio, since a program may well have functions of its own called `read` and `write`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITEMS = 200000, MOST_BYTES = 1 << 20, SPARE_BYTES = 1 << 14, SPARE_ITEMS = 1 << 12 };
enum { CALLEE, TARGET, RECEIVER, GIVES_VALUE, ARGUMENTS, WATCHED };

struct tritree_literal {
    char kind;
    long length;
    char *text;
    struct tritree_literal *items;
};

struct tritree_entry {
    void (*call)(void);
    /* The record for a function that cannot be called. */
    const char *excuse;
};

struct ending {
    void *handle;
    void (*end)(void *);
};

extern const struct tritree_entry tritree_entries[];
/* The search for leaks has it. */
void tritree_untrack(const void *block) __attribute__((weak));

static const struct tritree_literal none = {'N', 0, "", NULL};
static tritree_value statement;
static void **handles;
static struct ending *endings;
static long ending_count, input_bytes, said, room;
static char *record;

void tritree_forget(const void *block) {
    if (tritree_untrack) tritree_untrack(block);
}

void *tritree_room(long count, long size) {
    void *block = calloc((size_t)count, (size_t)size);
    tritree_forget(block);
    return block;
}

static void append(char **text, long *length, long *capacity, const char *more, long count) {
    if (*length + count + 1 > *capacity) {
        *text = realloc(*text, (size_t)(*capacity = 2 * (*length + count) + 256));
        tritree_forget(*text);
    }
    memcpy(*text + *length, more, (size_t)count);
    (*text)[*length += count] = 0;
}

static int digit(char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; }

static void parse(char **words, struct tritree_literal *value) {
    value->kind = **words;
    value->text = *words + 1;
    *words = strchr(*words, ' ');
    *(*words)++ = 0;
    value->length = value->kind != 'N';
    if (value->kind == 's' || value->kind == 'b') {
        char *text = value->text;
        for (value->length = 0; text[2 * value->length]; value->length++)
            text[value->length] = (char)(digit(text[2 * value->length]) << 4 | digit(text[2 * value->length + 1]));
        text[value->length] = 0;
    } else if (strchr("lted", value->kind)) {
        value->length = strtol(value->text, NULL, 10) * (value->kind == 'd' ? 2 : 1);
        value->items = tritree_room(value->length + 1, sizeof *value);
        for (long at = 0; at < value->length; at++) parse(words, &value->items[at]);
    }
}

static long index_of(tritree_value value) { return strtol(value->text, NULL, 10); }

tritree_value tritree_argument(long at) { return tritree_item(&statement[ARGUMENTS], at); }
int tritree_argument_count(void) { return (int)statement[ARGUMENTS].length; }
char tritree_kind(tritree_value value) { return value->kind; }
long tritree_length(tritree_value value) { return value->length; }
const char *tritree_bytes(tritree_value value) { return value->text; }
int tritree_is(tritree_value value, const char *name) { return value->kind == 's' && !strcmp(value->text, name); }
void *tritree_handle(tritree_value value) { return value->kind == 'h' ? handles[index_of(value)] : NULL; }
void *tritree_address(tritree_value handle) {
    return handle->kind == 'h' ? (void *)&handles[index_of(handle)] : tritree_room(1, sizeof *handles);
}
void *tritree_receiver(void) { return handles[index_of(&statement[RECEIVER])]; }
int tritree_gives_value(void) { return statement[GIVES_VALUE].kind == 'T'; }

tritree_value tritree_item(tritree_value list, long at) {
    return at >= list->length ? &none : list->items ? &list->items[at] : list;
}

tritree_value tritree_field(tritree_value fields, const char *key) {
    for (long at = 0; fields->kind == 'd' && at < fields->length; at += 2)
        if (tritree_is(&fields->items[at], key)) return &fields->items[at + 1];
    return &none;
}

long double tritree_number(tritree_value value) {
    if (value->kind == 'i' && value->text[0] == '-') return strtoll(value->text, NULL, 10);
    if (value->kind == 'i') return strtoull(value->text, NULL, 10);
    return value->kind == 'f' ? strtod(value->text, NULL) : value->kind == 'T';
}

char *tritree_text(tritree_value value, int is_changeable) {
    if (value->kind == 'N') return NULL;
    char *text = tritree_room(value->length + 1 + (is_changeable ? SPARE_BYTES + 4 * input_bytes : 0), 1);
    return memcpy(text, value->text, (size_t)value->length);
}

static long spare_items(tritree_value value) { return strchr("ifTF", value->kind) ? SPARE_ITEMS + input_bytes : 0; }

void *tritree_spare(tritree_value value, void *block, long size) {
    return spare_items(value) ? memcpy(tritree_room(spare_items(value), size), block, (size_t)size) : block;
}

long tritree_written(tritree_value value, const void *block, long size) {
    long bytes = spare_items(value) * size;
    while (bytes && !((const char *)block)[bytes - 1]) bytes--;
    return (bytes + size - 1) / size;
}

void tritree_fill(char *array, long size, tritree_value value) {
    memcpy(array, value->text, (size_t)(value->length < size ? value->length : size));
}

void tritree_assign(const void *handle, void (*end)(void *)) {
    long target = index_of(&statement[TARGET]);
    if (target >= 0) handles[target] = (void *)handle;
    if (end) endings[ending_count++] = (struct ending){(void *)handle, end};
}

void tritree_say(const char *words) {
    append(&record, &said, &room, words, (long)strlen(words));
    append(&record, &said, &room, " ", 1);
}

void tritree_restart(const char *words) {
    said = 0;
    tritree_say(words);
}

int tritree_watches(long at) {
    for (long item = 0; item < statement[WATCHED].length; item++)
        if (index_of(&statement[WATCHED].items[item]) == at) return tritree_say(statement[WATCHED].items[item].text), 1;
    return 0;
}

void tritree_say_real(double number, int is_single) {
    char word[40];
    snprintf(word, sizeof word, "f%.*g", is_single ? 7 : 17, number);
    tritree_say(word);
}

void tritree_say_number(long double number) {
    char word[40];
    if (number >= 0 && number < 0x1p64L && number == (unsigned long long)number)
        snprintf(word, sizeof word, "i%llu", (unsigned long long)number);
    else if (number < 0 && number >= -0x1p63L && number == (long long)number)
        snprintf(word, sizeof word, "i%lld", (long long)number);
    else
        snprintf(word, sizeof word, "f%.17Lg", number);
    tritree_say(word);
}

static void say_bytes(char kind, const char *text, long length) {
    append(&record, &said, &room, &kind, 1);
    for (long at = 0; at < length; at++) {
        const char pair[] = {"0123456789abcdef"[text[at] >> 4 & 15], "0123456789abcdef"[text[at] & 15]};
        append(&record, &said, &room, pair, 2);
    }
    tritree_say("");
}

static void say_too_much(void) { say_bytes('o', "too much to compare", 19); }

void tritree_say_text(const char *text, long most) {
    long length = most < 0 ? -most : 0;
    while (text && length < most && length <= MOST_BYTES && text[length]) length++;
    if (!text) tritree_say("N");
    else if (length > MOST_BYTES) say_too_much();
    else say_bytes('s', text, length);
}

long tritree_say_items(char kind, long count) {
    char word[40];
    if (count < 0 || count > MOST_ITEMS || said > 4 * MOST_BYTES) return say_too_much(), 0;
    snprintf(word, sizeof word, "%c%ld", kind, count);
    return tritree_say(word), count;
}

static void send(const char *mark) {
    if (*mark) fprintf(stdout, "\n%s %s\n", mark, record);
    fflush(stdout);
}

int main(void) {
    static char part[1 << 14];
    static struct tritree_literal mark, callees, statements;
    char *words = NULL;
    long capacity = 0;
    for (size_t count; (count = fread(part, 1, sizeof part, stdin));) append(&words, &input_bytes, &capacity, part, (long)count);
    if (!words) return 2;
    parse(&words, &mark);
    parse(&words, &callees);
    parse(&words, &statements);
    handles = tritree_room(statements.length + 1, sizeof *handles);
    endings = tritree_room(statements.length + 1, sizeof *endings);
    tritree_restart("v N");
    send(mark.text);
    for (long at = 0; at < statements.length; at++) {
        statement = statements.items[at].items;
        long function = index_of(&callees.items[index_of(&statement[CALLEE])].items[1]);
        tritree_restart(function < 0 ? "v N" : tritree_entries[function].excuse);
        if (function < 0) tritree_assign(NULL, NULL);
        else if (tritree_entries[function].call) tritree_entries[function].call();
        send(mark.text);
        if (record[0] != 'v' && index_of(&statement[TARGET]) >= 0) break;
    }
    while (ending_count--) endings[ending_count].end(endings[ending_count].handle);
    return 0;
}
