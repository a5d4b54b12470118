import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** A ternary tree driven by commands on standard input. */
public class Solution {
    private static class Node {
        String payload;
        Node left;
        Node middle;
        Node right;

        Node(String payload) {
            this.payload = payload;
        }

        Node getChild(char side) {
            if (side == 'L') {
                return left;
            }
            if (side == 'M') {
                return middle;
            }
            return right;
        }

        void setChild(char position, Node child) {
            if (position == 'L') {
                left = child;
            } else if (position == 'M') {
                middle = child;
            } else {
                right = child;
            }
        }
    }

    private static class Tree {
        private final Node root = new Node("root");

        /** The nodes of every level, from left to right. */
        private List<List<Node>> getLevels() {
            List<List<Node>> levels = new ArrayList<>();
            collect(root, 0, levels);
            return levels;
        }

        private void collect(Node node, int depth, List<List<Node>> levels) {
            if (node == null) {
                return;
            }
            if (depth == levels.size()) {
                levels.add(new ArrayList<>());
            }
            levels.get(depth).add(node);
            collect(node.left, depth + 1, levels);
            collect(node.middle, depth + 1, levels);
            collect(node.right, depth + 1, levels);
        }

        /** The nodes with this payload on the deepest level that has any. */
        private List<Node> findDeepest(String target) {
            List<List<Node>> levels = getLevels();
            List<Node> matches = new ArrayList<>();
            int level = levels.size() - 1;
            while (level >= 0 && matches.isEmpty()) {
                for (Node candidate : levels.get(level)) {
                    if (candidate.payload.equals(target)) {
                        matches.add(candidate);
                    }
                }
                level--;
            }
            return matches;
        }

        /** Returns false if the place is taken. */
        boolean add(char side, String a, String b) {
            boolean overwrite = b.startsWith("$");
            String payload = overwrite ? b.substring(1) : b;
            List<Node> parents = findDeepest(a);
            if (parents.isEmpty()) {
                return true;
            }
            Node parent = parents.get(parents.size() - 1);
            Node existing = parent.getChild(side);
            if (existing == null) {
                parent.setChild(side, new Node(payload));
                return true;
            }
            if (overwrite) {
                existing.payload = payload;
            }
            return overwrite;
        }

        void delete(char side, String a) {
            List<Node> found = findDeepest(a);
            if (!found.isEmpty()) {
                Node owner = found.get(0);
                owner.setChild(side, null);
            }
        }

        void exchange(String a, String b) {
            String replacement = b;
            if (b.charAt(0) == '$') {
                replacement = a + b.substring(1);
            }
            Queue<Node> queue = new ArrayDeque<>();
            queue.add(root);
            while (!queue.isEmpty()) {
                Node current = queue.remove();
                if (current.payload.equals(a)) {
                    current.payload = replacement;
                }
                if (current.left != null) {
                    queue.add(current.left);
                }
                if (current.middle != null) {
                    queue.add(current.middle);
                }
                if (current.right != null) {
                    queue.add(current.right);
                }
            }
        }

        void print(PrintWriter out) {
            for (List<Node> row : getLevels()) {
                for (int i = 0; i < row.size(); i++) {
                    if (i > 0) {
                        out.print(" ; ");
                    }
                    out.print(row.get(i).payload);
                }
                out.println();
            }
        }
    }

    private static boolean isPrintable(String line) {
        for (int k = 0; k < line.length(); k++) {
            char c = line.charAt(k);
            if (c <= ' ' || c == 127) {
                return false;
            }
        }
        return true;
    }

    /** The two arguments, or null if one is missing. */
    private static String[] splitArguments(String text) {
        int comma = text.indexOf(',');
        if (comma < 0) {
            return null;
        }
        while (comma + 1 < text.length() && text.charAt(comma + 1) == ',') {
            comma++;
        }
        String first = text.substring(0, comma);
        String second = text.substring(comma + 1);
        if (first.isEmpty() || second.isEmpty()) {
            return null;
        }
        return new String[] {first, second};
    }

    /** Returns false if the line is not a valid command. */
    private static boolean runCommand(Tree tree, String line, PrintWriter out) {
        if (line.equals("Print()")) {
            tree.print(out);
            return true;
        }
        int open = line.indexOf('(');
        if (open < 0 || !line.endsWith(")") || !isPrintable(line)) {
            return false;
        }
        String name = line.substring(0, open);
        String inside = line.substring(open + 1, line.length() - 1);
        if (name.matches("Del[LMR]") && !inside.isEmpty()) {
            tree.delete(name.charAt(3), inside);
            return true;
        }
        String[] parts = splitArguments(inside);
        if (parts == null) {
            return false;
        }
        if (name.equals("Exchange")) {
            tree.exchange(parts[0], parts[1]);
            return true;
        }
        if (name.matches("Add[LMR]") && !parts[1].equals("$")) {
            if (!tree.add(name.charAt(3), parts[0], parts[1])) {
                out.println("Add operation not possible.");
            }
            return true;
        }
        return false;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        PrintWriter out = new PrintWriter(System.out);
        Tree tree = new Tree();
        String line = in.readLine();
        while (line != null) {
            if (!runCommand(tree, line, out)) {
                out.println("Input error.");
                break;
            }
            line = in.readLine();
        }
        out.flush();
    }
}
