import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;
import java.util.TreeMap;

public class Join {
    public static void main(String[] args) throws IOException {
        Map<Integer, String> names = new TreeMap<>();
        Scanner people = new Scanner(new File("people.csv"));
        people.nextLine();
        while (people.hasNextLine()) {
            String[] fields = people.nextLine().split(",");
            names.put(Integer.parseInt(fields[0]), fields[1]);
        }
        people.close();

        Map<Integer, Integer> totals = new HashMap<>();
        Scanner scores = new Scanner(new File("scores.csv"));
        scores.nextLine();
        while (scores.hasNextLine()) {
            String[] fields = scores.nextLine().split(",");
            int id = Integer.parseInt(fields[0]);
            int score = Integer.parseInt(fields[1]);
            totals.put(id, totals.getOrDefault(id, 0) + score);
        }
        scores.close();

        PrintWriter out = new PrintWriter("joined.csv");
        out.println("id,name,total");
        for (int id : names.keySet()) {
            if (totals.containsKey(id)) {
                out.println(id + "," + names.get(id) + "," + totals.get(id));
            }
        }
        out.close();
    }
}
