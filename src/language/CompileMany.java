import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * Calls javac for one submission after another, in a JVM that starts only once. Each call has a
 * compiler state of its own, and none runs a student's code.
 *
 * <p>Each argument is a folder. The file FOLDER.arguments has javac's, one a line. FOLDER.done is
 * left where javac succeeded quickly and had nothing to say.
 */
public class CompileMany {
    /** A slower one might pass the build's time limit on a cold start. */
    private static final long LONGEST_MILLISECONDS = 3000;

    public static void main(String[] folders) throws Exception {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        for (String folder : folders) {
            List<String> arguments = Files.readAllLines(Path.of(folder + ".arguments"));
            ByteArrayOutputStream said = new ByteArrayOutputStream();
            long started = System.currentTimeMillis();
            int code = javac.run(null, said, said, arguments.toArray(new String[0]));
            boolean wasQuick = System.currentTimeMillis() - started <= LONGEST_MILLISECONDS;
            if (code == 0 && said.size() == 0 && wasQuick) {
                Files.createFile(Path.of(folder + ".done"));
            }
        }
    }
}
