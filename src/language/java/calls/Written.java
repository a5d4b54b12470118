package tritree;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.BaseStream;

/** A result in the words of calls/wire.rs. */
final class Written {
    private static final int MOST_ITEMS = 200_000, MOST_DEPTH = 60, MOST_YIELDED = 500, MOST_LETTERS = 1 << 22;
    private static final Object MORE = new Object();

    private final StringBuilder words = new StringBuilder();
    private final List<Object> above = new ArrayList<>();
    /** What keeps it from being written. */
    private String obstacle;

    private Written() {}

    static String of(Object value) {
        Written written = new Written();
        written.write(value);
        if (written.obstacle != null) {
            written.words.setLength(0);
            written.text('o', written.obstacle);
        }
        return written.words.toString();
    }

    static boolean isRecord(Class<?> kind) {
        return kind.getSuperclass() != null && kind.getSuperclass().getName().equals("java.lang.Record");
    }

    static List<Field> fields(Class<?> record) {
        List<Field> fields = new ArrayList<>();
        for (Field field : record.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                fields.add(field);
            }
        }
        return fields;
    }

    private void text(char kind, String text) {
        words.append(kind);
        for (byte one : text.substring(0, Math.min(text.length(), MOST_LETTERS)).getBytes(StandardCharsets.UTF_8)) {
            words.append(Character.forDigit(one >> 4 & 15, 16)).append(Character.forDigit(one & 15, 16));
        }
    }

    private void write(Object value) {
        if (value == null || value == MORE || value instanceof Boolean) {
            words.append(value == null ? 'N' : value == MORE ? 'M' : (Boolean) value ? 'T' : 'F');
        } else if (value instanceof Number && value.getClass().getClassLoader() == null) {
            boolean isWhole = !(value instanceof Double || value instanceof Float || value instanceof BigDecimal);
            words.append(isWhole ? 'i' : 'f').append(value);
        } else if (value instanceof Enum || value instanceof char[]) {
            text('s', value instanceof Enum ? ((Enum<?>) value).name() : new String((char[]) value));
        } else if (value instanceof CharSequence || value instanceof Character || value instanceof java.time.temporal.Temporal) {
            text('s', value.toString());
        } else if (value instanceof Optional) {
            write(((Optional<?>) value).orElse(null));
        } else if (value instanceof OptionalInt) {
            write(((OptionalInt) value).isPresent() ? ((OptionalInt) value).getAsInt() : null);
        } else if (value instanceof OptionalLong) {
            write(((OptionalLong) value).isPresent() ? ((OptionalLong) value).getAsLong() : null);
        } else if (value instanceof OptionalDouble) {
            write(((OptionalDouble) value).isPresent() ? ((OptionalDouble) value).getAsDouble() : null);
        } else {
            writeItems(value);
        }
        if (words.length() > MOST_LETTERS && obstacle == null) {
            obstacle = "too much to compare";
        }
    }

    private void writeItems(Object value) {
        for (Object outer : above) {
            obstacle = outer == value ? "a value that contains itself" : obstacle;
        }
        List<Object> items = obstacle == null ? items(value) : null;
        if (items == null) {
            text('o', value.getClass().getSimpleName() + " object");
            return;
        } else if (above.size() > MOST_DEPTH || items.size() > MOST_ITEMS) {
            obstacle = "too much to compare";
        }
        boolean hasKeys = value instanceof Map || isRecord(value.getClass());
        words.append(hasKeys ? 'd' : value instanceof Set ? 'e' : value instanceof Map.Entry ? 't' : 'l');
        words.append(hasKeys ? items.size() / 2 : items.size());
        above.add(value);
        for (int at = 0; at < items.size() && obstacle == null; at++) {
            words.append(' ');
            write(items.get(at));
        }
        above.remove(above.size() - 1);
    }

    /** Null for an object that is no value. */
    private static List<Object> items(Object value) {
        List<Object> items = new ArrayList<>();
        if (value.getClass().isArray()) {
            for (int at = 0; at < Array.getLength(value) && at <= MOST_ITEMS; at++) {
                items.add(Array.get(value, at));
            }
        } else if (value instanceof Map.Entry) {
            items.add(((Map.Entry<?, ?>) value).getKey());
            items.add(((Map.Entry<?, ?>) value).getValue());
        } else if (value instanceof Map) {
            for (Object entry : drawn(((Map<?, ?>) value).entrySet().iterator(), MOST_ITEMS)) {
                items.addAll(entry == MORE ? List.of() : items(entry));
            }
        } else if (isRecord(value.getClass())) {
            for (Field field : fields(value.getClass())) {
                items.add(field.getName());
                try {
                    items.add(field.get(value));
                } catch (IllegalAccessException closed) {
                    return null;
                }
            }
        } else if (value instanceof Iterable) {
            return drawn(((Iterable<?>) value).iterator(), value instanceof Collection ? MOST_ITEMS : MOST_YIELDED);
        } else if (value instanceof BaseStream) {
            return drawn(((BaseStream<?, ?>) value).iterator(), MOST_YIELDED);
        } else {
            return value instanceof Iterator ? drawn((Iterator<?>) value, MOST_YIELDED) : null;
        }
        return items;
    }

    private static List<Object> drawn(Iterator<?> source, int most) {
        List<Object> items = new ArrayList<>();
        while (items.size() <= most && source.hasNext()) {
            items.add(items.size() < most ? source.next() : MORE);
        }
        return items;
    }
}
