package tritree;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Enumeration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads the program anew for each case, so that its static fields start afresh. */
final class Loader extends ClassLoader {
    private static final int TEXT = 1, LONG = 5, DOUBLE = 6, CLASS = 7, FIELD = 9, METHOD = 10;
    /** The bytes after the tag of each kind of constant; a text has its own length too. */
    private static final int[] WIDTHS = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private static final byte[] ABSENT = {};
    private static final Map<String, byte[]> CLASSES = new ConcurrentHashMap<>();
    /** Only finds files; it defines no class. */
    private static URLClassLoader classPath;

    Loader() {
        super(ClassLoader.getSystemClassLoader().getParent());
    }

    static void read(String path) throws IOException {
        String[] places = path.split(File.pathSeparator);
        URL[] urls = new URL[places.length];
        for (int index = 0; index < places.length; index++) {
            urls[index] = new File(places[index]).toURI().toURL();
        }
        classPath = new URLClassLoader(urls, null);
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
        if (name.equals(Worker.class.getName()) || name.equals(Runtime.class.getName())) {
            return Class.forName(name);
        }
        // Asking the parent first would cost an exception for each of the program's classes.
        byte[] bytes = bytesOf(name);
        if (bytes == ABSENT) {
            return getParent().loadClass(name);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
    }

    private static byte[] bytesOf(String name) throws ClassNotFoundException {
        if (!CLASSES.containsKey(name)) {
            URL file = classPath.findResource(name.replace('.', '/') + ".class");
            try (InputStream bytes = file == null ? null : file.openStream()) {
                CLASSES.put(name, bytes == null ? ABSENT : redirect(bytes.readAllBytes()));
            } catch (IOException error) {
                throw new ClassNotFoundException(name, error);
            }
        }
        return CLASSES.get(name);
    }

    /**
     * Points System.exit and FileDescriptor's streams at Worker, and Runtime at our own. Only the
     * constant pool changes, so this needs neither a bytecode library nor a security manager.
     */
    private static byte[] redirect(byte[] file) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(file);
        int count = bytes.getChar(8);
        int[] starts = new int[count + 1];
        int at = 10;
        for (int index = 1; index < count; index++) {
            starts[index] = at;
            int tag = file[at];
            at += 1 + WIDTHS[tag] + (tag == TEXT ? bytes.getChar(at + 1) : 0);
            if (tag == LONG || tag == DOUBLE) {
                starts[++index] = at;
            }
        }
        starts[count] = at;

        ByteArrayOutputStream result = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(result);
        out.write(file, 0, 8);
        out.writeShort(count + 2);
        for (int index = 1; index < count; index++) {
            int start = starts[index];
            int length = starts[index + 1] - start;
            int tag = length == 0 ? 0 : file[start];
            if (tag == TEXT && text(bytes, start).matches("(\\(\\))?L?java/lang/Runtime;?")) {
                out.write(TEXT);
                out.writeUTF(text(bytes, start).replace("java/lang/", "tritree/"));
            } else if ((tag == FIELD || tag == METHOD) && isRedirected(bytes, starts, start)) {
                out.write(tag);
                out.writeShort(count + 1);
                out.write(file, start + 3, 2);
            } else {
                out.write(file, start, length);
            }
        }
        out.write(TEXT);
        out.writeUTF("tritree/Worker");
        out.write(CLASS);
        out.writeShort(count);
        out.write(file, at, file.length - at);
        return result.toByteArray();
    }

    private static boolean isRedirected(ByteBuffer bytes, int[] starts, int member) {
        String owner = text(bytes, starts[bytes.getChar(starts[bytes.getChar(member + 1)] + 1)]);
        String name = text(bytes, starts[bytes.getChar(starts[bytes.getChar(member + 3)] + 1)]);
        return owner.equals("java/lang/System") && name.equals("exit")
                || owner.equals("java/io/FileDescriptor") && bytes.get(member) == FIELD;
    }

    private static String text(ByteBuffer bytes, int start) {
        return new String(bytes.array(), start + 3, bytes.getChar(start + 1), StandardCharsets.UTF_8);
    }
}
