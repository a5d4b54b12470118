import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;

public class ArrayDeque<T> {
    private Object[] items = new Object[4];
    private int head;
    private int count;

    public void addFirst(T item) {
        makeRoom();
        head = (head + items.length - 1) % items.length;
        items[head] = item;
        count++;
    }

    public void addLast(T item) {
        makeRoom();
        items[(head + count) % items.length] = item;
        count++;
    }

    public T removeFirst() {
        if (count == 0) throw new NoSuchElementException();
        T item = at(0);
        head = (head + 1) % items.length;
        count--;
        return item;
    }

    public T removeLast() {
        if (count == 0) throw new NoSuchElementException();
        count--;
        return at(count);
    }

    public int size() {
        return count;
    }

    public List<T> toList() {
        List<T> all = new ArrayList<>();
        for (int i = 0; i < count; i++) all.add(at(i));
        return all;
    }

    @SuppressWarnings("unchecked")
    private T at(int index) {
        return (T) items[(head + index) % items.length];
    }

    private void makeRoom() {
        if (count < items.length) return;
        Object[] larger = new Object[2 * count];
        for (int i = 0; i < count; i++) larger[i] = at(i);
        items = larger;
        head = 0;
    }
}
