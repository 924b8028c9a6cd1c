import { loadPackageDefinition, type ServiceError } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { ProtoGrpcType as Puzzled } from "./gen/batch.ts";
import type { ProtoGrpcType as Details } from "./gen/error_details.ts";
import type { ProtoGrpcType as Status } from "./gen/status.ts";

// batch.proto imports the rest of the API. The options must match those of `npm run generate`.
const definition = loadSync(
  ["puzzled/v1/batch.proto", "google/rpc/status.proto", "google/rpc/error_details.proto"],
  { includeDirs: ["../../proto", "node_modules/google-proto-files"], longs: String, defaults: true },
);
const root = loadPackageDefinition(definition) as unknown as Puzzled & Status & Details;

export const v1 = root.puzzled.v1;
export const rpc = root.google.rpc;

/** The encoded detail of this type, if the error has one. */
export function errorDetail(error: ServiceError, type: string): Buffer | undefined {
  const [trailer] = error.metadata.get("grpc-status-details-bin");
  if (!Buffer.isBuffer(trailer)) return undefined;
  const { details } = rpc.Status.deserialize(trailer);
  return details.find((detail) => detail.type_url.endsWith(`/${type}`))?.value;
}
