import CGaitAuth
import Foundation

/// A network and its calibration. It is read-only, so threads may share it.
public final class Model: @unchecked Sendable {
    /// What model.onnx gives for one window. Probabilities that the model does not tell are ignored.
    public struct Outputs: Sendable {
        public var embedding: [Float]
        public var walking: Float
        public var running: Float
        public var stairs: Float
        public var carry: SIMD3<Float>

        public init(
            embedding: [Float], walking: Float, running: Float = 0, stairs: Float = 0, carry: SIMD3<Float> = .zero
        ) {
            (self.embedding, self.walking, self.running) = (embedding, walking, running)
            (self.stairs, self.carry) = (stairs, carry)
        }
    }

    /// Runs model.onnx on one window of six channels, in row order. If it throws, nobody stays accepted.
    public typealias Network = ([Float]) throws -> Outputs

    let handle: OpaquePointer
    private let pack: Memory
    private let memory = Memory(size: gaitauth_model_size())
    private let network: Network?
    private let predecessors: [Model]

    /// `pack` is a bundle's model.pack. One without weights needs a `network`. `predecessors` score older profiles.
    public init(pack: Data, predecessors: [Model] = [], network: Network? = nil) throws {
        let copy = Memory(copying: pack)
        (self.pack, self.network, self.predecessors) = (copy, network, predecessors)
        handle = try memory.open { gaitauth_model_open($0, $1, copy.bytes, GAITAUTH_KERNELS_BEST, &$2) }
        if network != nil {
            let encoder: gaitauth_encoder = {
                Unmanaged<Model>.fromOpaque($0!).takeUnretainedValue().encode($1!, $2!, $3!)
            }
            gaitauth_model_use_encoder(handle, encoder, Unmanaged.passUnretained(self).toOpaque())
        } else if !gaitauth_model_describe(handle).has_weights {
            throw GaitAuthError(.model, "this pack has no weights: pass a network that runs its model.onnx")
        }
        for earlier in predecessors { try check(gaitauth_model_use_predecessor(handle, earlier.handle)) }
    }

    /// mobile-2, which comes with the package.
    public static func shipped() throws -> Model {
        guard let url = Bundle.module.url(forResource: "model", withExtension: "pack") else {
            throw GaitAuthError(.model, "model.pack is missing from the package's resources")
        }
        return try Model(pack: Data(contentsOf: url))
    }

    /// A profile fits only the models of its space.
    public var spaceID: String { String(cString: gaitauth_model_describe(handle).space_id) }

    private func encode(
        _ window: UnsafePointer<Float>, _ embedding: UnsafeMutablePointer<Float>,
        _ outputs: UnsafeMutablePointer<gaitauth_outputs>
    ) -> Bool {
        let info = gaitauth_model_describe(handle)
        guard let found = try? network?(Array(UnsafeBufferPointer(start: window, count: info.window * 6))),
            found.embedding.count == info.embedding_size
        else { return false }
        embedding.update(from: found.embedding, count: found.embedding.count)
        let carry = (found.carry.x, found.carry.y, found.carry.z)
        outputs.pointee = .init(walking: found.walking, running: found.running, stairs: found.stairs, carry: carry)
        return true
    }
}
