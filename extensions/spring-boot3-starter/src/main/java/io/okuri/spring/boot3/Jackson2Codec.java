package io.okuri.spring.boot3;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.okuri.spring.PayloadCodec;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

record Jackson2Codec(ObjectMapper mapper) implements PayloadCodec {
  @Override
  public byte[] write(Object value) throws IOException {
    return mapper.writeValueAsBytes(value);
  }

  @Override
  public @Nullable Object read(byte[] bytes, Type type) throws IOException {
    return mapper
        .readerFor(mapper.constructType(type))
        .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
        .readValue(bytes);
  }
}
