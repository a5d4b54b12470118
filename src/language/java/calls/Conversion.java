package tritree;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;

/** From a script's literals to the types that a method declares. */
final class Conversion {
    static final int UNFIT = 1000;
    /** Each can be passed for those after it. */
    private static final List<String> NUMBERS = List.of("Byte", "Short", "Integer", "Long", "Float", "Double");
    /** For a declared type, the first that is one. */
    private static final List<Class<?>> COLLECTIONS = List.of(ArrayList.class, LinkedHashSet.class, LinkedList.class,
            TreeSet.class, ArrayDeque.class, Stack.class, PriorityQueue.class, LinkedHashMap.class, TreeMap.class);

    private final Map<Integer, Object> handles;

    Conversion(Map<Integer, Object> handles) {
        this.handles = handles;
    }

    /** How far the member's parameters are from the reference's, whose erased types are {@code declared}. */
    int cost(Executable member, Literal[] arguments, Literal[] declared) {
        Type[] types = member.getGenericParameterTypes();
        int cost = types.length == arguments.length ? 0 : UNFIT;
        for (int at = 0; at < types.length && cost < UNFIT; at++) {
            String due = at < declared.length ? declared[at].text : "";
            Class<?> own = erased(types[at]);
            try {
                if (!own.getSimpleName().equals(due)) {
                    Object value = convert(arguments[at], types[at]);
                    boolean isFree = due.isEmpty() || arguments[at].kind == 'h' || due.startsWith("Object");
                    cost += !isFree && !stands(due, own) ? UNFIT : value != null && value.getClass() == boxed(own) ? 1 : 2;
                } else if (types[at] != own) {
                    convert(arguments[at], types[at]);
                }
            } catch (ReflectiveOperationException | RuntimeException unfit) {
                return UNFIT;
            }
        }
        return cost;
    }

    /** Whether the compiler would take a value of the first type for the second. */
    private static boolean stands(String due, Class<?> own) {
        String box = due.equals("int") ? "Integer" : due.equals("char") ? "Character"
                : Character.toUpperCase(due.charAt(0)) + due.substring(1);
        if (NUMBERS.contains(box) && own.isPrimitive()) {
            return NUMBERS.indexOf(box) <= NUMBERS.indexOf(boxed(own).getSimpleName());
        }
        for (String home : List.of("java.lang.", "java.util.")) {
            try {
                return boxed(own).isAssignableFrom(Class.forName(home + box));
            } catch (ClassNotFoundException elsewhere) {
                // It may be in the next package.
            }
        }
        return own == Object.class;
    }

    private static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    private static Class<?> erased(Type type) {
        if (type instanceof ParameterizedType) {
            return erased(((ParameterizedType) type).getRawType());
        } else if (type instanceof GenericArrayType) {
            return Array.newInstance(erased(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
        } else if (type instanceof WildcardType) {
            return erased(((WildcardType) type).getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? erased(((TypeVariable<?>) type).getBounds()[0]) : (Class<?>) type;
    }

    private static Type argument(Type type, int at) {
        return type instanceof ParameterizedType ? ((ParameterizedType) type).getActualTypeArguments()[at] : Object.class;
    }

    /** Throws if the literal is no value of the type. */
    Object convert(Literal literal, Type type) throws ReflectiveOperationException {
        Class<?> own = erased(type);
        if (own == Optional.class) {
            return Optional.ofNullable(convert(literal, argument(type, 0)));
        } else if (literal.kind == 'N' && own.isPrimitive()) {
            throw new IllegalArgumentException();
        }
        Object value = literal.kind == 'h' ? handles.get(literal.number())
                : literal.items == null ? single(literal, boxed(own))
                : own.isArray() ? array(literal, type, own)
                : Written.isRecord(own) ? record(literal, own) : collection(literal, type, own);
        return boxed(own).cast(value);
    }

    private static Object single(Literal literal, Class<?> own) {
        String text = literal.text;
        if (literal.kind == 's' && own.isEnum()) {
            for (Object constant : own.getEnumConstants()) {
                if (((Enum<?>) constant).name().equals(text)) {
                    return constant;
                }
            }
        } else if (literal.kind == 's') {
            return own == Character.class && text.length() == 1 ? (Object) text.charAt(0)
                    : own == StringBuilder.class ? new StringBuilder(text) : own == char[].class ? text.toCharArray() : text;
        } else if (literal.kind == 'i' || literal.kind == 'f') {
            return number(literal, own);
        }
        return literal.kind == 'N' ? null : literal.kind == 'b' ? text.getBytes() : (Object) (literal.kind == 'T');
    }

    private static Object number(Literal literal, Class<?> own) {
        String text = literal.text;
        if (own == Float.class) {
            return Float.valueOf(text);
        } else if (own == BigDecimal.class || own == BigInteger.class) {
            return own == BigDecimal.class ? new BigDecimal(text) : new BigInteger(text);
        } else if (own == Double.class || literal.kind == 'f') {
            return Double.valueOf(text);
        } else if (own == Byte.class || own == Short.class) {
            return own == Byte.class ? (Object) Byte.valueOf(text) : (Object) Short.valueOf(text);
        }
        long number = Long.parseLong(text);
        return own == Long.class || number != (int) number ? (Object) number : (Object) (int) number;
    }

    private Object array(Literal literal, Type type, Class<?> own) throws ReflectiveOperationException {
        Type item = type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType() : own.getComponentType();
        Object array = Array.newInstance(own.getComponentType(), literal.items.length);
        for (int at = 0; at < literal.items.length; at++) {
            Array.set(array, at, convert(literal.items[at], item));
        }
        return array;
    }

    private Object record(Literal literal, Class<?> own) throws ReflectiveOperationException {
        Constructor<?> constructor = own.getDeclaredConstructor(Written.fields(own).stream().map(it -> it.getType()).toArray(Class<?>[]::new));
        Object[] values = new Object[constructor.getParameterCount()];
        for (int at = 0; at + 1 < literal.items.length; at += 2) {
            java.lang.reflect.Field field = own.getDeclaredField(literal.items[at].text);
            values[Written.fields(own).indexOf(field)] = convert(literal.items[at + 1], field.getGenericType());
        }
        constructor.setAccessible(true);
        return constructor.newInstance(values);
    }

    @SuppressWarnings("unchecked")
    private Object collection(Literal literal, Type type, Class<?> own) throws ReflectiveOperationException {
        Class<?> chosen = literal.kind == 'd' ? LinkedHashMap.class : literal.kind == 'e' ? LinkedHashSet.class : ArrayList.class;
        for (int at = 0; !own.isAssignableFrom(chosen); at++) {
            chosen = COLLECTIONS.get(at);
        }
        Object made = chosen == ArrayList.class ? new ArrayList<>() : chosen.getConstructor().newInstance();
        for (int at = 0; at < literal.items.length; at++) {
            Object item = convert(literal.items[at], argument(type, 0));
            if (literal.kind == 'd') {
                ((Map<Object, Object>) made).put(item, convert(literal.items[++at], argument(type, 1)));
            } else {
                ((Collection<Object>) made).add(item);
            }
        }
        return made;
    }
}
