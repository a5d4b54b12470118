package tritree;

import java.nio.charset.StandardCharsets;
import java.util.StringTokenizer;

/** A value of a script, in the words of calls/wire.rs. A dictionary's items are its keys and values in turn. */
final class Literal {
    final char kind;
    final String text;
    final Literal[] items;

    private Literal(char kind, String text, Literal[] items) {
        this.kind = kind;
        this.text = text;
        this.items = items;
    }

    static Literal read(StringTokenizer words) {
        String word = words.nextToken();
        char kind = word.charAt(0);
        String rest = word.substring(1);
        if ("lted".indexOf(kind) >= 0) {
            Literal[] items = new Literal[Integer.parseInt(rest) * (kind == 'd' ? 2 : 1)];
            for (int at = 0; at < items.length; at++) {
                items[at] = read(words);
            }
            return new Literal(kind, rest, items);
        } else if (kind == 's' || kind == 'b') {
            byte[] bytes = new byte[rest.length() / 2];
            for (int at = 0; at < bytes.length; at++) {
                bytes[at] = (byte) Integer.parseInt(rest, 2 * at, 2 * at + 2, 16);
            }
            return new Literal(kind, new String(bytes, StandardCharsets.UTF_8), null);
        }
        return new Literal(kind, kind == 'f' ? rest.replace("inf", "Infinity").replace("nan", "NaN") : rest, null);
    }

    int number() {
        return Integer.parseInt(text);
    }
}
