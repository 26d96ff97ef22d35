package io.okuri.sqs;

import io.okuri.sqs.protocol.Protocol;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test of a class once over each protocol. */
@ParameterizedClass
@EnumSource(Protocol.class)
abstract class BothProtocolsTestBase extends GatewayTestBase {
  @Parameter Protocol protocol;

  @Override
  Protocol protocol() {
    return protocol;
  }
}
