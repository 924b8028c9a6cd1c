package example;

import com.google.gson.Gson;
import com.google.gson.reflect.TypeToken;
import io.grpc.EquivalentAddressGroup;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.NameResolver;
import io.grpc.NameResolverProvider;
import io.grpc.NameResolverRegistry;
import io.grpc.StatusOr;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Resolves to a fixed list of addresses, for which grpc-java has no target syntax. */
final class Workers extends NameResolverProvider {
  private final List<EquivalentAddressGroup> groups;

  private Workers(List<String> addresses) {
    groups =
        addresses.stream()
            .map(address -> URI.create("//" + address))
            .map(uri -> new InetSocketAddress(uri.getHost(), uri.getPort()))
            .map(EquivalentAddressGroup::new)
            .toList();
  }

  static ManagedChannel connect(List<String> addresses) throws IOException {
    var config = Files.readString(Path.of("../service-config.json"));
    NameResolverRegistry.getDefaultRegistry().register(new Workers(addresses));
    return Grpc.newChannelBuilder("workers:///puzzled", InsecureChannelCredentials.create())
        .defaultServiceConfig(new Gson().fromJson(config, new TypeToken<Map<String, Object>>() {}))
        // Without pings, a call to a worker that has vanished would wait for ever.
        .keepAliveTime(10, TimeUnit.SECONDS)
        .keepAliveTimeout(10, TimeUnit.SECONDS)
        .build();
  }

  @Override
  public NameResolver newNameResolver(URI target, NameResolver.Args args) {
    return new NameResolver() {
      @Override
      public void start(Listener2 listener) {
        listener.onResult(
            ResolutionResult.newBuilder().setAddressesOrError(StatusOr.fromValue(groups)).build());
      }

      @Override
      public String getServiceAuthority() {
        return "puzzled";
      }

      @Override
      public void shutdown() {}
    };
  }

  @Override
  public String getDefaultScheme() {
    return "workers";
  }

  @Override
  protected boolean isAvailable() {
    return true;
  }

  @Override
  protected int priority() {
    return 0; // Below DNS, which stays the default.
  }
}
