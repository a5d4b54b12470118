package tritree;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives each case the program with its static fields as a new JVM has them. The classes are kept, and compiled, if
 * that is just a matter of clearing fields and running the main class's initialiser again. When another class's
 * initialiser runs depends on the case, so a program that has one is loaded anew each time.
 */
final class Loader extends ClassLoader {
    private static final Map<String, Optional<ClassFile>> FILES = new ConcurrentHashMap<>();
    /** Only finds files; it defines no class. */
    private static URLClassLoader classPath;
    private static String mainClass;

    private final List<Class<?>> unread = new ArrayList<>();
    private final List<Field> state = new ArrayList<>();
    private boolean isSpoilt;
    private boolean knowsProcesses;

    private Loader() {
        super(ClassLoader.getSystemClassLoader().getParent());
    }

    static void read(String path, String main) throws IOException {
        String[] places = path.split(File.pathSeparator);
        URL[] urls = new URL[places.length];
        for (int index = 0; index < places.length; index++) {
            urls[index] = new File(places[index]).toURI().toURL();
        }
        classPath = new URLClassLoader(urls, null);
        mainClass = main;
    }

    /** The loader for the next case. */
    static Loader after(Loader last) {
        try {
            return last != null && last.clear() ? last : new Loader();
        } catch (ReflectiveOperationException | LinkageError unreadable) {
            return new Loader();
        }
    }

    private synchronized boolean clear() throws ReflectiveOperationException {
        // Reading a class's fields can load further classes.
        while (!isSpoilt && !unread.isEmpty()) {
            Class<?> loaded = unread.remove(unread.size() - 1);
            for (String name : fileOf(loaded.getName()).get().variables) {
                Field field = loaded.getDeclaredField(name);
                field.setAccessible(true);
                state.add(field);
            }
        }
        for (int index = 0; index < state.size() && !isSpoilt; index++) {
            Field field = state.get(index);
            Class<?> type = field.getType();
            field.set(null, type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null);
        }
        return !isSpoilt;
    }

    /** The main class, initialised. */
    Class<?> start(String name) throws ReflectiveOperationException {
        Class<?> main = Class.forName(name, true, this);
        Optional<ClassFile> file = fileOf(name);
        if (file.isPresent() && file.get().isStartedByUs) {
            Method initialiser = main.getDeclaredMethod(ClassFile.INITIALISER);
            initialiser.setAccessible(true);
            try {
                initialiser.invoke(null);
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause() instanceof Error ? thrown : new InvocationTargetException(
                        new ExceptionInInitializerError(thrown.getCause()));
            }
        }
        return main;
    }

    synchronized boolean mayStartProcesses() {
        return knowsProcesses;
    }

    @Override
    protected URL findResource(String name) {
        return classPath.findResource(name);
    }

    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
        return classPath.findResources(name);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.equals(Worker.class.getName()) || name.equals(Runtime.class.getName()) || name.equals("tritree.Calls")) {
            return Class.forName(name);
        }
        knowsProcesses |= name.equals("java.lang.ProcessBuilder");
        // Asking the parent first would cost an exception for each of the program's classes.
        ClassFile file = fileOf(name).orElse(null);
        if (file == null) {
            return getParent().loadClass(name);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded == null) {
            loaded = defineClass(name, file.bytes, 0, file.bytes.length);
            isSpoilt |= !file.canBeCleared;
            unread.add(loaded);
        }
        return loaded;
    }

    private static Optional<ClassFile> fileOf(String name) throws ClassNotFoundException {
        if (!FILES.containsKey(name)) {
            URL file = classPath.findResource(name.replace('.', '/') + ".class");
            try (InputStream bytes = file == null ? null : file.openStream()) {
                ClassFile read = bytes == null ? null : new ClassFile(bytes.readAllBytes(), name.equals(mainClass));
                FILES.put(name, Optional.ofNullable(read));
            } catch (IOException error) {
                throw new ClassNotFoundException(name, error);
            }
        }
        return FILES.get(name);
    }
}
