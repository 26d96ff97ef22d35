package io.okuri.sqs;

import com.amazonaws.AmazonServiceException;
import com.amazonaws.ClientConfiguration;
import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.BasicAWSCredentials;
import com.amazonaws.client.builder.AwsClientBuilder.EndpointConfiguration;
import com.amazonaws.monitoring.CsmConfiguration;
import com.amazonaws.services.sqs.AmazonSQS;
import com.amazonaws.services.sqs.AmazonSQSClientBuilder;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.List;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;
import software.amazon.awssdk.services.sqs.model.SqsException;
import software.amazon.awssdk.services.sqs.model.SqsRequest;
import software.amazon.awssdk.utils.builder.SdkBuilder;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/**
 * Version 1 of the AWS SDK, which speaks the Query protocol, behind version 2's interface. Only the
 * objects are converted, so that one test can drive either: version 1 signs, sends and parses.
 */
final class QuerySdk implements InvocationHandler {
  private static final JsonMapper BEANS =
      JsonMapper.builder()
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .changeDefaultPropertyInclusion(
              all -> all.withValueInclusion(JsonInclude.Include.NON_NULL))
          .withConfigOverride(
              List.class,
              list ->
                  list.setInclude(JsonInclude.Value.construct(JsonInclude.Include.NON_EMPTY, null)))
          .addModule(new SimpleModule().addSerializer(ByteBuffer.class, new ReadOnlyBuffers()))
          .build();

  /** Jackson's own serializer cannot read the buffers of version 2. */
  private static final class ReadOnlyBuffers extends ValueSerializer<ByteBuffer> {
    @Override
    public void serialize(ByteBuffer bytes, JsonGenerator out, SerializationContext context) {
      out.writeBinary(SdkBytes.fromByteBuffer(bytes).asByteArray());
    }
  }

  private final AmazonSQS sqs;

  private QuerySdk(AmazonSQS sqs) {
    this.sqs = sqs;
  }

  static AmazonSQS client(URI endpoint, String keyId, String secret) {
    return AmazonSQSClientBuilder.standard()
        .withEndpointConfiguration(new EndpointConfiguration(endpoint.toString(), "eu-west-1"))
        .withCredentials(new AWSStaticCredentialsProvider(new BasicAWSCredentials(keyId, secret)))
        .withClientConfiguration(new ClientConfiguration().withMaxErrorRetry(0))
        .withClientSideMonitoringConfigurationProvider(() -> new CsmConfiguration(false, 0, ""))
        .build();
  }

  static SqsClient asVersion2(AmazonSQS sqs) {
    return (SqsClient)
        Proxy.newProxyInstance(
            SqsClient.class.getClassLoader(), new Class<?>[] {SqsClient.class}, new QuerySdk(sqs));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("close")) {
      sqs.shutdown();
      return null;
    }
    if (arguments == null
        || !(arguments[0] instanceof SqsRequest request)
        || method.getName().endsWith("Paginator")) {
      return InvocationHandler.invokeDefault(proxy, method, arguments);
    }
    Class<?> old =
        Class.forName("com.amazonaws.services.sqs.model." + request.getClass().getSimpleName());
    try {
      Object result =
          AmazonSQS.class
              .getMethod(method.getName(), old)
              .invoke(sqs, BEANS.convertValue(asBean(request), old));
      Class<?> builder =
          (Class<?>) method.getReturnType().getMethod("serializableBuilderClass").invoke(null);
      return ((SdkBuilder<?, ?>) BEANS.convertValue(result, builder)).build();
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof AmazonServiceException refusal
          ? asVersion2(refusal)
          : e.getCause();
    }
  }

  /** Version 1 has only the older name for the system attributes that a receive wants. */
  @SuppressWarnings("deprecation")
  private static Object asBean(SqsRequest request) {
    return request instanceof ReceiveMessageRequest receive
            && receive.hasMessageSystemAttributeNames()
        ? receive.toBuilder()
            .attributeNamesWithStrings(receive.messageSystemAttributeNamesAsStrings())
        : request.toBuilder();
  }

  private static Exception asVersion2(AmazonServiceException refusal)
      throws ReflectiveOperationException {
    String name = refusal.getClass().getSimpleName().replace("AmazonSQS", "Sqs");
    Class<?> type = Class.forName(SqsException.class.getPackageName() + "." + name);
    return ((SqsException.Builder) type.getMethod("builder").invoke(null))
        .awsErrorDetails(
            AwsErrorDetails.builder()
                .errorCode(refusal.getErrorCode())
                .errorMessage(refusal.getErrorMessage())
                .build())
        .statusCode(refusal.getStatusCode())
        .build();
  }
}
