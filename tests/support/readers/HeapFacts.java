import java.io.File;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.List;
import java.util.TreeSet;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Writes what VisualVM's library makes of each heap dump to DUMP.facts, a fact a line. */
public final class HeapFacts {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            try (PrintWriter out = new PrintWriter(file + ".facts", "UTF-8")) {
                describe(HeapFactory.createHeap(new File(file)), out);
            }
        }
    }

    private static void describe(Heap heap, PrintWriter out) {
        for (JavaClass each : heap.getAllClasses()) {
            JavaClass parent = each.getSuperClass();
            print(out, "class", each.getJavaClassId(), each.getName(), each.getInstancesCount(),
                    parent == null ? "" : parent.getName(), show(each.getStaticFieldValues()));
        }
        for (Iterator<Instance> all = heap.getAllInstancesIterator(); all.hasNext(); ) {
            Instance each = all.next();
            print(out, "object", each.getInstanceId(), each.getJavaClass().getName(),
                    each.getSize(), each.getRetainedSize(), values(each));
        }
        for (GCRoot root : heap.getGCRoots()) {
            if (root instanceof ThreadObjectGCRoot && root.getInstance() != null) {
                print(out, "thread", root.getInstance().getInstanceId(),
                        List.of(((ThreadObjectGCRoot) root).getStackTrace()));
            }
        }
    }

    private static String values(Instance object) {
        if (object instanceof PrimitiveArrayInstance) {
            List<String> elements = ((PrimitiveArrayInstance) object).getValues();
            return elements.size() + " " + elements.hashCode();
        }
        if (object instanceof ObjectArrayInstance) {
            long hash = 0;
            for (Instance each : ((ObjectArrayInstance) object).getValues()) {
                hash = hash * 31 + (each == null ? 1 : each.getInstanceId());
            }
            return Long.toString(hash);
        }
        return show(object.getFieldValues());
    }

    /** Sorted, since releases differ in their order of fields. */
    private static String show(List<FieldValue> values) {
        TreeSet<String> shown = new TreeSet<>();
        for (FieldValue each : values) {
            shown.add(each.getField().getName() + "=" + each.getValue());
        }
        return shown.toString().replaceAll("[^ -~]", "?");
    }

    private static void print(PrintWriter out, Object... cells) {
        for (Object cell : cells) {
            out.print(cell);
            out.print('\t');
        }
        out.println();
    }
}
