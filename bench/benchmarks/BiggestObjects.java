import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Has VisualVM's library compute retained sizes, and prints the largest. */
public final class BiggestObjects {
    public static void main(String[] files) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(files[0]));
        System.out.println(heap.getBiggestObjectsByRetainedSize(1).get(0).getRetainedSize());
    }
}
