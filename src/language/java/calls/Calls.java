package tritree;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;

/**
 * Carries a script of calls out on a program's classes. harness/calls.rs describes what it reads and writes. The
 * arguments are pairs of a class that is asked for, and the program's own name for it.
 */
public final class Calls {
    private static final int MOST_PRINTED = 1 << 20;
    private static final ClassValue<List<Executable>> MEMBERS = new ClassValue<List<Executable>>() {
        @Override
        protected List<Executable> computeValue(Class<?> owner) {
            List<Executable> members = new ArrayList<>(Arrays.asList(owner.getDeclaredConstructors()));
            addMethods(owner, members);
            return members;
        }
    };

    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Map<String, String> classes = new HashMap<>();
    private final Map<Integer, Object> handles = new HashMap<>();
    private Throwable raised;

    private static final class Printed extends ByteArrayOutputStream {
        @Override
        public synchronized void write(byte[] bytes, int from, int length) {
            super.write(bytes, from, count < MOST_PRINTED ? length : 0);
        }
    }

    private Calls() {}

    public static void main(String[] names) throws IOException {
        StringTokenizer words = new StringTokenizer(new String(System.in.readAllBytes(), StandardCharsets.ISO_8859_1));
        String mark = Literal.read(words).text;
        Literal[] callees = Literal.read(words).items;
        Calls calls = new Calls();
        for (int at = 0; at + 1 < names.length; at += 2) {
            calls.classes.put(names[at].substring(1), names[at + 1]);
        }
        PrintStream channel = System.out;
        Printed printed = new Printed();
        PrintStream usual = mark.isEmpty() ? channel : new PrintStream(printed, true, "UTF-8");
        say(channel, printed, mark, "v N");
        for (Literal statement : Literal.read(words).items) {
            System.setOut(usual);
            String record = calls.run(callees[statement.items[0].number()].items, statement.items);
            say(channel, printed, mark, record);
            if (record.charAt(0) != 'v' && statement.items[1].number() >= 0) {
                break;
            }
        }
        if (calls.raised != null) {
            calls.tell(calls.raised);
        }
    }

    private static void say(PrintStream channel, Printed printed, String mark, String record) throws IOException {
        if (!mark.isEmpty()) {
            channel.write(printed.toByteArray());
            channel.write(("\n" + mark + " " + record + "\n").getBytes(StandardCharsets.ISO_8859_1));
            printed.reset();
        }
    }

    /** With those of the interfaces, by which a library's hidden classes are reached. */
    private static void addMethods(Class<?> owner, List<Executable> members) {
        for (Method method : owner.getDeclaredMethods()) {
            boolean isOpen = Modifier.isPublic(method.getModifiers()) || owner.getClassLoader() != null;
            if (!method.isSynthetic() && isOpen) {
                members.add(method);
            }
        }
        if (owner.getSuperclass() != null) {
            addMethods(owner.getSuperclass(), members);
        }
        for (Class<?> above : owner.getInterfaces()) {
            addMethods(above, members);
        }
    }

    private String run(Literal[] callee, Literal[] statement) {
        try {
            return call(callee, statement);
        } catch (InvocationTargetException | ExceptionInInitializerError thrown) {
            return failure(thrown.getCause());
        } catch (ReflectiveOperationException refused) {
            return "s " + Written.of(refused.getMessage());
        } catch (RuntimeException | LinkageError | VirtualMachineError | AssertionError thrown) {
            // An iterator does its work only when it is read.
            return failure(thrown);
        }
    }

    private String call(Literal[] callee, Literal[] statement) throws ReflectiveOperationException {
        String role = callee[0].text;
        String name = callee[3].text;
        int named = statement[2].number();
        Object receiver = handles.get(named);
        if (role.equals("null")) {
            return result(null, null, statement);
        } else if (named >= 0 && receiver == null) {
            throw new NullPointerException("an earlier call returned null");
        } else if (named < 0 && !classes.containsKey(callee[2].text)) {
            return "m l0";
        }
        Class<?> owner = named >= 0 ? receiver.getClass() : Class.forName(classes.get(callee[2].text), false, loader);
        if (role.equals("field")) {
            return field(owner, receiver, name, statement);
        } else if (name.equals("__iter__") && receiver instanceof Iterable) {
            return result(receiver, null, statement);
        }
        Executable best = null;
        int least = Conversion.UNFIT;
        List<String> others = new ArrayList<>();
        Executable namesake = null;
        for (Executable member : MEMBERS.get(owner)) {
            boolean isMade = member instanceof Constructor;
            if (isMade != role.equals("constructor") || !isMade && !member.getName().equals(name)) {
                if (!isMade && member.getDeclaringClass().getClassLoader() != null) {
                    others.add(member.getName());
                }
                continue;
            }
            namesake = namesake != null ? namesake : member;
            int modifiers = member.getModifiers();
            boolean isReached = !Modifier.isPrivate(modifiers) && (isMade || named >= 0 || Modifier.isStatic(modifiers));
            int cost = new Conversion(handles).cost(member, statement[4].items, callee[5].items);
            if (isReached && cost < least && member.trySetAccessible()) {
                best = member;
                least = cost;
            }
        }
        if (best == null) {
            return namesake == null ? "m " + Written.of(others) : "s " + Written.of("it has " + signature(namesake));
        }
        Type[] types = best.getGenericParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int at = 0; at < types.length; at++) {
            arguments[at] = new Conversion(handles).convert(statement[4].items[at], types[at]);
        }
        return result(best instanceof Method ? ((Method) best).invoke(receiver, arguments)
                : ((Constructor<?>) best).newInstance(arguments), arguments, statement);
    }

    private String field(Class<?> owner, Object receiver, String name, Literal[] statement) throws IllegalAccessException {
        List<String> others = new ArrayList<>();
        for (Class<?> above = owner; above != null; above = above.getSuperclass()) {
            for (Field field : above.getDeclaredFields()) {
                if (field.getName().equals(name) && field.trySetAccessible()) {
                    return result(field.get(receiver), null, statement);
                }
                others.add(field.getName());
            }
        }
        return "m " + Written.of(others);
    }

    private String result(Object result, Object[] arguments, Literal[] statement) {
        if (statement[1].number() >= 0) {
            handles.put(statement[1].number(), result);
        }
        StringBuilder record = new StringBuilder("v ").append(Written.of(statement[3].kind == 'T' ? result : null));
        for (Literal watched : statement[5].items) {
            record.append(' ').append(watched.text).append(' ').append(Written.of(arguments[watched.number()]));
        }
        return record.toString();
    }

    private static String signature(Executable member) {
        return member.toGenericString().replaceAll("([\\w$]+[.$])+(?=\\w)", "").replace(",", ", ");
    }

    private static boolean isOurs(StackTraceElement frame) {
        return frame.getClassName().startsWith("tritree.") || frame.getClassName().contains(".reflect.");
    }

    private String failure(Throwable thrown) {
        if (thrown.getClass().getName().startsWith("tritree.")) {
            // The warm worker's stand-in for System.exit.
            throw (Error) thrown;
        }
        raised = thrown;
        StackTraceElement[] stack = thrown.getStackTrace();
        List<Object> said = new ArrayList<>();
        said.add(stack.length == 0 || stack[0].getModuleName() == null || stack[0].getMethodName().equals("orElseThrow"));
        for (Class<?> kind = thrown.getClass(); kind != Throwable.class; kind = kind.getSuperclass()) {
            said.add(kind.getSimpleName());
        }
        return "r " + Written.of(said);
    }

    /** As the JVM would, but without our own frames. */
    private void tell(Throwable thrown) {
        StringBuilder said = new StringBuilder("Caused by: ").append(thrown).append('\n');
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (!isOurs(frame) && said.length() < 8000) {
                said.append("\tat ").append(frame).append('\n');
            }
        }
        System.err.print(said);
    }
}
