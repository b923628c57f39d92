import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the wanted tests of one file with JUnit 4. */
public final class Casemark_JUnit4 extends RunListener {
    private final Casemark_Reporter reporter;
    private final String file;
    /** `null` between tests. */
    private String event;
    private Throwable error;

    private Casemark_JUnit4(Casemark_Reporter reporter, String file) {
        this.reporter = reporter;
        this.file = file;
    }

    public static void main(String[] arguments) throws Exception {
        Casemark_Reporter reporter = new Casemark_Reporter();
        for (String file : reporter.wanted.keySet()) {
            for (Class<?> type : reporter.classesOf(file)) {
                if (hasTests(type)) {
                    new Casemark_JUnit4(reporter, file).run(type);
                }
            }
        }
        reporter.end();
    }

    private static boolean hasTests(Class<?> type) {
        boolean found = type.isAnnotationPresent(RunWith.class)
                || junit.framework.TestCase.class.isAssignableFrom(type);
        for (Method method : type.getMethods()) {
            found |= method.isAnnotationPresent(org.junit.Test.class);
        }
        return found && !Modifier.isAbstract(type.getModifiers());
    }

    private void run(Class<?> type) {
        Runner runner = Request.aClass(type).getRunner();
        try {
            new Wanted().apply(runner);
        } catch (NoTestsRemainException none) {
            return;
        }
        JUnitCore core = new JUnitCore();
        core.addListener(this);
        core.run(runner);
    }

    private final class Wanted extends Filter {
        @Override public boolean shouldRun(Description description) {
            boolean isWanted = description.isTest() && reporter.wants(test(description));
            for (Description child : description.getChildren()) {
                isWanted |= shouldRun(child);
            }
            return isWanted;
        }

        @Override public String describe() {
            return "the wanted tests";
        }
    }

    private String[] test(Description description) {
        String name = String.valueOf(description.getMethodName());
        String method = name.split("\\[")[0];
        String type = description.getClassName();
        return Casemark_Reporter.test(file, type, method, type + "#" + name, name);
    }

    @Override public void testStarted(Description description) {
        event = "pass";
        error = null;
        reporter.start(test(description));
    }

    @Override public void testFailure(Failure failure) {
        Description description = failure.getDescription();
        if (event == null || "initializationError".equals(description.getMethodName())) {
            reporter.send("broken", test(description), failure.getException());
        }
        if (event != null && error == null) {
            error = failure.getException();
            event = Casemark_Reporter.failure(error);
        }
    }

    @Override public void testAssumptionFailure(Failure failure) {
        if (event != null && error == null) {
            error = failure.getException();
            event = "skip";
        }
    }

    @Override public void testIgnored(Description description) {
        reporter.send("skip", test(description), null);
    }

    @Override public void testFinished(Description description) {
        reporter.send(event, test(description), error);
        event = null;
    }
}
