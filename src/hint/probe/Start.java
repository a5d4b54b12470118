package tritreehints;

import java.io.FileInputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Starts a program under jdb. The arguments are its standard input, its class, and its own arguments. */
public final class Start {
    private Start() {}

    public static void main(String[] words) throws Throwable {
        try (FileInputStream input = new FileInputStream(words[0])) {
            System.setIn(input);
            Method main = Class.forName(words[1]).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) Arrays.copyOfRange(words, 2, words.length));
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
