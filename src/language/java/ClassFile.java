package tritree;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * One of the program's classes, fitted for Worker. Only constants and flags change, so this needs neither a bytecode
 * library nor a security manager.
 */
final class ClassFile {
    /** What the main class's initialiser is renamed to, so that it can run again. */
    static final String INITIALISER = "$clinit$";

    private static final int TEXT = 1, LONG = 5, DOUBLE = 6, CLASS = 7, FIELD = 9, METHOD = 10;
    private static final int STATIC = 0x8, FINAL = 0x10, INTERFACE = 0x200, SYNTHETIC = 0x1000, ENUM = 0x4000;
    /** The bytes after the tag of each kind of constant; a text has its own length too. */
    private static final int[] WIDTHS = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    final byte[] bytes;
    /** The static fields that have to be cleared between cases. */
    final List<String> variables = new ArrayList<>();
    final boolean isStartedByUs;
    /** Whether clearing those, and running the initialiser if we do that, leaves nothing of the last case. */
    final boolean canBeCleared;

    private final ByteBuffer file;
    /** Where each constant starts, and then where they end. */
    private final int[] starts;

    ClassFile(byte[] original, boolean isMain) throws IOException {
        file = ByteBuffer.wrap(original);
        starts = new int[file.getChar(8) + 1];
        int at = 10;
        for (int index = 1; index < starts.length - 1; index++) {
            starts[index] = at;
            int tag = original[at];
            at += 1 + WIDTHS[tag] + (tag == TEXT ? file.getChar(at + 1) : 0);
            if (tag == LONG || tag == DOUBLE) {
                starts[++index] = at;
            }
        }
        starts[starts.length - 1] = at;
        int flags = file.getChar(at);
        file.position(at + 8 + 2 * file.getChar(at + 6));
        List<Integer> fields = members();
        boolean hasInitialiser = false;
        for (int method : members()) {
            hasInitialiser |= text(file.getChar(method + 2)).equals("<clinit>");
        }
        isStartedByUs = isMain && hasInitialiser && (flags & (INTERFACE | ENUM)) == 0;
        boolean isFixed = (flags & (ENUM | SYNTHETIC)) != 0;
        for (int field : fields) {
            int own = file.getChar(field);
            boolean isPlain = text(file.getChar(field + 4)).matches("[BCDFIJSZ]|Ljava/lang/String;");
            isFixed &= (own & (ENUM | SYNTHETIC)) != 0 || (own & FINAL) != 0 && isPlain;
            if ((own & STATIC) != 0 && !hasConstantValue(field) && (isStartedByUs || !hasInitialiser)) {
                file.putChar(field, (char) (own & ~FINAL));
                variables.add(text(file.getChar(field + 2)));
            }
        }
        canBeCleared = isStartedByUs || !hasInitialiser || isFixed;
        bytes = redirected(original);
    }

    /** Reads a table of fields or methods, and returns where each starts. */
    private List<Integer> members() {
        List<Integer> members = new ArrayList<>();
        for (int left = file.getChar(); left > 0; left--) {
            members.add(file.position());
            file.position(file.position() + 6);
            for (int attributes = file.getChar(); attributes > 0; attributes--) {
                file.position(file.position() + 6 + file.getInt(file.position() + 2));
            }
        }
        return members;
    }

    private boolean hasConstantValue(int field) {
        int at = field + 8;
        for (int left = file.getChar(field + 6); left > 0; left--, at += 6 + file.getInt(at + 2)) {
            if (text(file.getChar(at)).equals("ConstantValue")) {
                return true;
            }
        }
        return false;
    }

    /** Points System.exit and FileDescriptor's streams at Worker, and Runtime at our own. */
    private byte[] redirected(byte[] original) throws IOException {
        int count = starts.length - 1;
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(result);
        out.write(original, 0, 8);
        out.writeShort(count + 2);
        for (int index = 1; index < count; index++) {
            int start = starts[index];
            int length = starts[index + 1] - start;
            int tag = length == 0 ? 0 : original[start];
            String text = tag == TEXT ? text(index) : "";
            if (text.contains("java/lang/Runtime") && text.matches("(\\(\\))?L?java/lang/Runtime;?")) {
                out.write(TEXT);
                out.writeUTF(text.replace("java/lang/", "tritree/"));
            } else if (isStartedByUs && text.equals("<clinit>")) {
                out.write(TEXT);
                out.writeUTF(INITIALISER);
            } else if ((tag == FIELD || tag == METHOD) && isRedirected(start)) {
                out.write(tag);
                out.writeShort(count + 1);
                out.write(original, start + 3, 2);
            } else {
                out.write(original, start, length);
            }
        }
        out.write(TEXT);
        out.writeUTF("tritree/Worker");
        out.write(CLASS);
        out.writeShort(count);
        out.write(original, starts[count], original.length - starts[count]);
        return result.toByteArray();
    }

    private boolean isRedirected(int member) {
        String owner = text(file.getChar(starts[file.getChar(member + 1)] + 1));
        String name = text(file.getChar(starts[file.getChar(member + 3)] + 1));
        return owner.equals("java/lang/System") && name.equals("exit")
                || owner.equals("java/io/FileDescriptor") && file.get(member) == FIELD;
    }

    private String text(int constant) {
        int start = starts[constant];
        return new String(file.array(), start + 3, file.getChar(start + 1), StandardCharsets.UTF_8);
    }
}
