package io.okuri.engine;

import static io.okuri.engine.virtual.RequestFault.FORBIDDEN;
import static io.okuri.engine.world.Wire.LIST;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Diagnosis;
import io.okuri.Finding;
import io.okuri.UnsafeStoreException;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.ForwardingStore;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The quick checks of a store, long and short. */
class DoctorTest {
  private final World world = new World();
  private final TestNode node = world.node();

  @Test
  void aSoundStoreIsHealthyAndIsLeftAsItWas() {
    Diagnosis diagnosis = node.doctor();

    assertThat(diagnosis.isHealthy()).isTrue();
    assertThat(subjects(diagnosis, Finding.Severity.OK))
        .contains("write", "read", "list", "delete", "rule 1", "rule 2", "rule 3", "rule 4");
    assertThat(diagnosis.findings())
        .extracting(Finding::detail)
        .contains("allowed; takes 60 ms (median of 5)");
    assertThat(world.keys("")).isEmpty();
  }

  @Test
  void aStoreThatIgnoresTheConditionOfACreateIsRefusedByName() {
    node.wire.through(
        new ForwardingStore(world.store()) {
          @Override
          public WriteResult create(String key, byte[] body) {
            delete(List.of(key));
            return super.create(key, body);
          }
        });

    assertThat(subjects(node.doctor(), Finding.Severity.FAILURE))
        .containsExactly("rule 1", "rule 3");
    assertThatThrownBy(() -> node.create("q"))
        .isInstanceOf(UnsafeStoreException.class)
        .hasMessageContaining("rule 1");
    assertThat(world.keys("")).isEmpty();
  }

  @Test
  void aStoreThatIgnoresTheConditionOfAReplaceIsRefusedByName() {
    node.wire.through(
        new ForwardingStore(world.store()) {
          @Override
          public WriteResult replace(String key, Version expected, byte[] body) {
            return super.replace(key, read(key).orElseThrow().version(), body);
          }
        });

    assertThat(subjects(node.doctor(), Finding.Severity.FAILURE))
        .containsExactly("rule 2", "rule 4");
    assertThatThrownBy(() -> node.create("q")).hasMessageContaining("rule 2");
  }

  @ParameterizedTest
  @EnumSource(names = {"REPLY_LOST", "THROTTLED", "REFUSED_BY_ITS_OWN_ECHO"})
  void aPassingFaultDoesNotCondemnAStore(RequestFault fault) {
    node.wire.times(3, Wire.is(StorePort.Verb.PUT, "probes/"), fault);

    node.create("q");

    assertThat(world.keys("")).containsExactly("manifests/q/0.0");
  }

  @Test
  void aDeleteThatStopsAfterItsFirstKeyIsNamed() {
    node.wire.through(
        new ForwardingStore(world.store()) {
          @Override
          public void delete(List<String> keys) {
            super.delete(keys.stream().sorted().limit(1).toList());
          }
        });

    assertThat(subjects(node.doctor(), Finding.Severity.FAILURE)).containsExactly("delete");
  }

  @Test
  void eachMissingPermissionIsNamed() {
    node.wire.always(LIST.or(Wire.is(StorePort.Verb.DELETE, "")), FORBIDDEN);
    assertThat(subjects(node.doctor(), Finding.Severity.FAILURE)).containsExactly("list", "delete");

    node.wire.always(Wire.is(StorePort.Verb.PUT, ""), FORBIDDEN);
    assertThat(subjects(node.doctor(), Finding.Severity.FAILURE)).containsExactly("write");
  }

  @Test
  void theAdaptersFindingsAndASkewedClockAreReported() {
    node.withClockOffBy(ofMinutes(2));
    node.wire.through(
        new ForwardingStore(world.store()) {
          @Override
          public StoreDescription describe() {
            Finding expiry = new Finding(Finding.Severity.FAILURE, "expiry", "after a day");
            return new StoreDescription(
                "here", Optional.of(World.START), List.of(expiry), List.of());
          }
        });

    Diagnosis diagnosis = node.doctor();

    assertThat(diagnosis.isHealthy()).isFalse();
    assertThat(diagnosis.findings().get(1).detail()).startsWith("120s ahead of the server's");
  }

  private static List<String> subjects(Diagnosis diagnosis, Finding.Severity severity) {
    return diagnosis.findings().stream()
        .filter(f -> f.severity() == severity)
        .map(Finding::subject)
        .toList();
  }
}
