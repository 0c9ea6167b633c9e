import com.android.ddmlib.HeapSegment;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints each chunk of a file, and after an HPSG the elements that ddmlib finds in it. */
public final class SegmentFacts {
    public static void main(String[] args) throws Exception {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(Path.of(args[0])));
        StringBuilder out = new StringBuilder();
        while (file.hasRemaining()) {
            byte[] type = new byte[4];
            file.get(type);
            byte[] body = new byte[file.getInt()];
            file.get(body);
            String name = new String(type, StandardCharsets.US_ASCII);
            out.append(name).append(' ').append(ByteBuffer.wrap(body).getInt());
            if (name.equals("HPSG")) {
                HeapSegment segment = new HeapSegment(ByteBuffer.wrap(body));
                out.append(' ').append(segment.getStartAddress());
                out.append(' ').append(segment.getLength());
                for (HeapSegment.HeapSegmentElement each;
                        (each = segment.getNextElement(null)) != null; ) {
                    out.append(' ').append(each.getSolidity()).append(',').append(each.getKind());
                    out.append(',').append(each.getLength());
                }
            }
            out.append('\n');
        }
        System.out.print(out);
    }
}
