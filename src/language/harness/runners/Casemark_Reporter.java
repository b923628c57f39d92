import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells casemark how each test ended. grade/test_reports.rs describes the lines. */
final class Casemark_Reporter {
    private static final int MOST_CHARACTERS = 2000;
    private static final int MOST_PLACES = 200;
    private static final long WATCH_MS = 100;

    /** By each file, which is named by its classes, what is wanted of it. */
    final Map<String, Set<String>> wanted = new LinkedHashMap<>();

    private final PrintStream channel;
    private final String token;
    private final double seconds;
    /** Its file, function, id, owner and name. */
    private volatile String[] running;
    private long started;

    Casemark_Reporter() throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        String[] head = input.readLine().split("\t");
        token = head[0];
        seconds = Double.parseDouble(head[1]);
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] fields = line.split("\t");
            wanted.putIfAbsent(fields[0], new LinkedHashSet<String>());
            wanted.get(fields[0]).add(fields[1]);
        }
        channel = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
        System.setOut(System.err);
        // Maven and Gradle run tests with `assert` switched on.
        getClass().getClassLoader().setDefaultAssertionStatus(true);
        Thread watchdog = new Thread() {
            @Override public void run() {
                watch();
            }
        };
        watchdog.setDaemon(true);
        watchdog.start();
    }

    List<Class<?>> classesOf(String file) throws ClassNotFoundException {
        List<Class<?>> classes = new ArrayList<>();
        for (String name : file.split(",")) {
            classes.add(Class.forName(name, false, getClass().getClassLoader()));
        }
        return classes;
    }

    boolean wants(String[] test) {
        Set<String> ids = wanted.get(test[0]);
        return ids.contains("*") || ids.contains(escaped(test[1])) || ids.contains(escaped(test[2]));
    }

    /** `className` may be that of a nested class, with its package. */
    static String[] test(String file, String className, String method, String id, String name) {
        String owner = className.substring(className.lastIndexOf('.') + 1).replace('$', '.');
        return new String[] {file, owner + "." + method, id, owner, name};
    }

    void start(String[] test) {
        started = System.nanoTime();
        running = test;
        send("start", test, null);
    }

    /** Returns the event for a test that threw `error`. */
    static String failure(Throwable error) {
        return error instanceof AssertionError ? "fail" : "error";
    }

    synchronized void send(String event, String[] test, Throwable error) {
        if (!event.equals("start")) {
            running = null;
        }
        StringBuilder line = new StringBuilder("\n").append(token).append('\t').append(event);
        for (String field : test) {
            line.append('\t').append(escaped(field));
        }
        line.append('\t').append(started == 0 ? 0 : (System.nanoTime() - started) / 1e6);
        line.append('\t').append(error == null ? "" : escaped(describe(error)));
        line.append('\t').append(error == null ? "" : escaped(places(error)));
        channel.print(line.append('\n'));
        // JUnit cannot stop a test that timed out, and its thread would take the time of the next.
        if (error != null && describe(error).contains("timed out after")) {
            Runtime.getRuntime().halt(1);
        }
    }

    void end() {
        send("end", test("", "", "", "", ""), null);
        Runtime.getRuntime().halt(0);
    }

    /** Asking for the CPU time is costly at first, so it starts only once a test takes a while. */
    private void watch() {
        String[] watched = null;
        long since = -1;
        while (true) {
            try {
                Thread.sleep(WATCH_MS);
                String[] test = running;
                if (test == null || test != watched) {
                    watched = test;
                    since = -1;
                } else if (since < 0) {
                    since = cpuNanoseconds();
                } else if (cpuNanoseconds() - since > seconds * 1e9) {
                    send("slow", test, null);
                    Runtime.getRuntime().halt(1);
                }
            } catch (InterruptedException | OutOfMemoryError ignored) {
                // The test that caused it fails by itself.
            }
        }
    }

    private static long cpuNanoseconds() {
        Object system = ManagementFactory.getOperatingSystemMXBean();
        return ((com.sun.management.OperatingSystemMXBean) system).getProcessCpuTime();
    }

    private static String describe(Throwable error) {
        if (error instanceof ExceptionInInitializerError && error.getCause() != null) {
            error = error.getCause();
        }
        String text = error instanceof AssertionError ? error.getMessage() : error.toString();
        return text == null ? "" : text.substring(0, Math.min(text.length(), MOST_CHARACTERS));
    }

    /** Where it was thrown, from the innermost call of its first cause. */
    private static String places(Throwable error) {
        List<Throwable> causes = new ArrayList<>();
        for (; error != null && causes.size() < 8; error = error.getCause()) {
            causes.add(0, error);
        }
        Set<String> places = new LinkedHashSet<>();
        for (Throwable cause : causes) {
            for (StackTraceElement frame : cause.getStackTrace()) {
                // The library's LinkedList.java is not the student's.
                if (!frame.getClassName().startsWith("java.") && places.size() < MOST_PLACES) {
                    places.add(frame.getFileName() + ":" + frame.getLineNumber());
                }
            }
        }
        return String.join("\n", places);
    }

    private static String escaped(String text) {
        return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n");
    }
}
