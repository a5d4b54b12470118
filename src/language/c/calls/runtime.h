/* What the code for each call needs of runtime.c. It includes nothing, so that no name of the program's can clash. */
#ifdef __cplusplus
extern "C" {
#endif
typedef const struct tritree_literal *tritree_value;
tritree_value tritree_argument(long at);
tritree_value tritree_item(tritree_value list, long at);
/* None if the dictionary lacks the key. */
tritree_value tritree_field(tritree_value record, const char *key);
char tritree_kind(tritree_value value);
/* Of a list or a text; 1 for a single value. */
long tritree_length(tritree_value value);
long double tritree_number(tritree_value value);
const char *tritree_bytes(tritree_value value);
int tritree_is(tritree_value value, const char *name);
/* A copy, with room to write a result into if it is changeable. */
char *tritree_text(tritree_value value, int is_changeable);
/* If the value is a single number, a copy of its block with room for an array of results; else the block. */
void *tritree_spare(tritree_value value, void *block, long size);
/* How many items of such a copy there are before the zeros at its end; 0 for any other block. */
long tritree_written(tritree_value value, const void *block, long size);
void tritree_fill(char *array, long size, tritree_value value);
/* Zeroed, and no leak. */
void *tritree_room(long count, long size);
void tritree_forget(const void *block);
void *tritree_handle(tritree_value value);
void *tritree_address(tritree_value handle);
void *tritree_receiver(void);
int tritree_argument_count(void);
int tritree_gives_value(void);
/* Starts to write the argument, if it is watched. */
int tritree_watches(long at);
/* `end` is called on it after the script. */
void tritree_assign(const void *handle, void (*end)(void *));
void tritree_say(const char *words);
void tritree_say_number(long double number);
void tritree_say_real(double number, int is_single);
/* Up to its NUL within `most` bytes, or with a negative `most` just that many. */
void tritree_say_text(const char *text, long most);
/* Returns how many items have to follow. */
long tritree_say_items(char kind, long count);
void tritree_restart(const char *words);
#ifdef __cplusplus
}
#endif
