package tritreehints;

import java.io.FileInputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Starts a program under jdb. The arguments are its standard input, its class, and its own arguments. */
public final class Start {
    private Start() {}

    public static void main(String[] words) throws Throwable {
        try (FileInputStream input = new FileInputStream(words[0])) {
            System.setIn(input);
            Class<?> program = Class.forName(words[1]);
            Method main = findMain(program);
            Object instance = null;
            if (!Modifier.isStatic(main.getModifiers())) {
                Constructor<?> constructor = program.getDeclaredConstructor();
                constructor.setAccessible(true);
                instance = constructor.newInstance();
            }
            Object[] arguments = {Arrays.copyOfRange(words, 2, words.length)};
            main.setAccessible(true);
            main.invoke(instance, Arrays.copyOf(arguments, main.getParameterCount()));
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }

    /** From Java 25, main need be neither public nor static, nor take arguments. */
    private static Method findMain(Class<?> program) throws NoSuchMethodException {
        for (Class<?>[] parameters : new Class<?>[][] {{String[].class}, {}}) {
            for (Class<?> owner = program; owner != null; owner = owner.getSuperclass()) {
                for (Method method : owner.getDeclaredMethods()) {
                    if (method.getName().equals("main") && Arrays.equals(method.getParameterTypes(), parameters)) {
                        return method;
                    }
                }
            }
        }
        throw new NoSuchMethodException("main");
    }
}
