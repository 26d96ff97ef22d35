package io.okuri;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PeerOptionsTest {
  private static final OkuriOptions DEFAULTS = OkuriOptions.defaults();

  @ParameterizedTest
  @CsvSource({
    "10.0.0.5:7411, 10.0.0.5, 7411",
    "127.0.0.1:0, 127.0.0.1, 0",
    "jobs-0.jobs.invalid:65535, jobs-0.jobs.invalid, 65535",
    "[::1]:7411, ::1, 7411"
  })
  void aNodeAdvertisesWhereItListensAndLooksNothingUp(String address, String host, int port) {
    PeerOptions peers = PeerOptions.listenOn(address);

    assertThat(peers.listenAddress()).contains(createUnresolved(host, port));
    assertThat(peers.advertisedAddress()).contains(createUnresolved(host, 0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "host",
        "7411",
        ":7411",
        "host:",
        "host:65536",
        "host:-1",
        "host:http",
        "::1:7411",
        "host:7411/",
        "host:7411?a",
        "tcp://host:7411",
        "me@host:7411",
        " host:7411",
        "a b:7411"
      })
  void aBadAddressIsRefused(String address) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PeerOptions.listenOn(address))
        .withMessageContaining("the address to listen on");
  }

  @Test
  void anotherAddressMayBeAdvertisedWithOrWithoutAPort() {
    PeerOptions peers = PeerOptions.listenOn("10.0.0.5:7411");

    assertThat(peers.withAdvertisedAddress("outside:80").advertisedAddress())
        .contains(createUnresolved("outside", 80));
    assertThat(peers.withAdvertisedAddress("[fd00::5]").advertisedAddress())
        .contains(createUnresolved("fd00::5", 0));
    assertThat(peers.withAdvertisedAddress("outside").listenAddress())
        .isEqualTo(peers.listenAddress());
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "[::]"})
  void aWildcardNeedsAnotherAddressToAdvertise(String wildcard) {
    PeerOptions everywhere = PeerOptions.listenOn(wildcard + ":7411");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> DEFAULTS.withPeers(everywhere))
        .withMessageContaining("needs an address to advertise");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> everywhere.withAdvertisedAddress(wildcard))
        .withMessageContaining("that other nodes can reach");
    assertThat(DEFAULTS.withPeers(everywhere.withAdvertisedAddress("pod")).peers()).isPresent();
  }

  @Test
  void aNodeThatOnlyConnectsHasNoAddress() {
    PeerOptions peers = PeerOptions.connectOnly();

    assertThat(peers.listenAddress()).isEmpty();
    assertThat(peers.advertisedAddress()).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> peers.withAdvertisedAddress("pod"));
  }

  @Test
  void peersAndTheIdlePollSurviveLaterOptionsAndLeaveTheDefaultsAlone() {
    PeerOptions peers = PeerOptions.connectOnly();

    OkuriOptions options =
        DEFAULTS.withPeers(peers).withIdlePoll(Duration.ofSeconds(20)).withLinger(Duration.ZERO);

    assertThat(options.peers()).containsSame(peers);
    assertThat(options.idlePoll()).hasSeconds(20);
    assertThat(DEFAULTS.peers()).isEmpty();
    assertThat(DEFAULTS.idlePoll()).hasSeconds(1);
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 0, 49, 3_600_001})
  void anIdlePollOutOfRangeIsRefused(long millis) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DEFAULTS.withIdlePoll(Duration.ofMillis(millis)))
        .withMessageContaining("the idle poll must be from 50ms to 1h");
  }
}
