package io.okuri.cli.command;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class FleetFlagsTest {
  private static final Map<String, String> POD =
      Map.of("OKURI_PEERS", "0.0.0.0:7411", "OKURI_ADVERTISE", "pod");

  @Test
  void withNothingGivenANodeKnowsOnlyTheBucket() {
    assertThat(peers(null, null, Map.of())).isEmpty();
    assertThat(peers(null, null, Map.of("OKURI_PEERS", ""))).isEmpty();
  }

  @Test
  void theVariablesAreTheDefaults() {
    PeerOptions peers = peers(null, null, POD).orElseThrow();

    assertThat(peers.listenAddress()).contains(createUnresolved("0.0.0.0", 7411));
    assertThat(peers.advertisedAddress()).contains(createUnresolved("pod", 0));
  }

  @Test
  void flagsBeatTheVariables() {
    PeerOptions peers = peers("127.0.0.1:1", "other:2", POD).orElseThrow();

    assertThat(peers.listenAddress()).contains(createUnresolved("127.0.0.1", 1));
    assertThat(peers.advertisedAddress()).contains(createUnresolved("other", 2));
    assertThat(peers("connect", null, POD).orElseThrow().listenAddress()).isEmpty();
    assertThat(peers("off", null, POD)).isEmpty();
  }

  @Test
  void aBadVariableIsNamed() {
    assertThatThrownBy(() -> peers(null, null, Map.of("OKURI_PEERS", "true")))
        .hasMessageStartingWith("OKURI_PEERS: ");
    assertThatThrownBy(() -> peers("127.0.0.1:0", null, Map.of("OKURI_ADVERTISE", "0.0.0.0")))
        .hasMessageStartingWith("OKURI_ADVERTISE: ");
  }

  @Test
  void theIdlePollIsSetAndOtherOptionsAreKept() {
    OkuriOptions options =
        new FleetFlags("connect", null, Duration.ofSeconds(20))
            .applyTo(OkuriOptions.defaults().withLinger(Duration.ZERO), Map.of());

    assertThat(options.idlePoll()).hasSeconds(20);
    assertThat(options.linger()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"127.0.0.1:7411,connect", "connect,connect", "off,off", "'',''"})
  void aChildNeverListens(String parents, String childs) {
    Map<String, String> env = new HashMap<>(Map.of("OKURI_PEERS", parents));

    FleetFlags.stopListening(env);

    assertThat(env).containsExactly(Map.entry("OKURI_PEERS", childs));
  }

  private static Optional<PeerOptions> peers(
      String peers, String advertise, Map<String, String> env) {
    return new FleetFlags(peers, advertise, null).applyTo(OkuriOptions.defaults(), env).peers();
  }
}
