import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the wanted tests of one file with JUnit 5. */
public final class Casemark_JUnit5 implements TestExecutionListener, PostDiscoveryFilter {
    /** The id of a test that the reference's run has listed starts so. */
    private static final String LISTED = "[engine:";

    private final Casemark_Reporter reporter;
    private final String file;
    private TestPlan plan;

    private Casemark_JUnit5(Casemark_Reporter reporter, String file) {
        this.reporter = reporter;
        this.file = file;
    }

    public static void main(String[] arguments) throws Exception {
        Casemark_Reporter reporter = new Casemark_Reporter();
        Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
                .enableTestEngineAutoRegistration(false)
                .enableTestExecutionListenerAutoRegistration(false)
                .addTestEngines(new JupiterTestEngine())
                .build());
        for (String file : reporter.wanted.keySet()) {
            new Casemark_JUnit5(reporter, file).run(launcher);
        }
        reporter.end();
    }

    private void run(Launcher launcher) throws ClassNotFoundException {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (String id : reporter.wanted.get(file)) {
            if (id.startsWith(LISTED)) {
                selectors.add(DiscoverySelectors.selectUniqueId(id));
            }
        }
        if (selectors.isEmpty()) {
            for (Class<?> type : reporter.classesOf(file)) {
                selectors.add(DiscoverySelectors.selectClass(type));
            }
            request.filters(this);
        }
        request.configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        launcher.execute(request.selectors(selectors).build(), this);
    }

    @Override public FilterResult apply(TestDescriptor descriptor) {
        TestSource source = descriptor.getSource().orElse(null);
        return FilterResult.includedIf(reporter.wants(test(source, "", "")));
    }

    private String[] test(TestSource source, String id, String instance) {
        if (source instanceof MethodSource) {
            String type = ((MethodSource) source).getClassName();
            String method = ((MethodSource) source).getMethodName();
            return Casemark_Reporter.test(file, type, method, id, method + instance);
        }
        String type = source instanceof ClassSource ? ((ClassSource) source).getClassName() : "";
        return Casemark_Reporter.test(file, type, "", id, "");
    }

    /** One round of a parameterised test is named by its method and its number, as in `adds[2]`. */
    private String[] test(TestIdentifier identifier) {
        String id = identifier.getUniqueId();
        String instance = "";
        TestIdentifier method = identifier;
        while (method.getUniqueId().matches(".*:#\\d+\\]")) {
            String own = method.getUniqueId();
            instance = "[" + own.substring(own.lastIndexOf('#') + 1) + instance;
            method = plan.getParent(method).get();
        }
        return test(method.getSource().orElse(null), id, instance);
    }

    @Override public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override public void executionSkipped(TestIdentifier identifier, String reason) {
        reporter.send("skip", test(identifier), null);
    }

    @Override public void executionStarted(TestIdentifier identifier) {
        if (identifier.isTest()) {
            reporter.start(test(identifier));
        }
    }

    @Override public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
        Throwable error = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            String event = identifier.isTest() ? Casemark_Reporter.failure(error) : "broken";
            reporter.send(event, test(identifier), error);
        } else if (identifier.isTest()) {
            boolean hasPassed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
            reporter.send(hasPassed ? "pass" : "skip", test(identifier), error);
        }
    }
}
