import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def box_overlaps(boxes: nt.tensor[[6, 4], np.float32], anchors: nt.tensor[[4, 9], np.float32]):
    own = nl.load(boxes)
    anchors_tile = nl.load(anchors[0:1, :])
    anchors_tile_1 = nl.load(anchors[1:2, :])
    anchors_tile_2 = nl.load(anchors[2:3, :])
    anchors_tile_3 = nl.load(anchors[3:4, :])
    minimum_result = nisa.tensor_scalar(data=anchors_tile_2.broadcast_to((6, 9)), op0=nl.minimum, operand0=own[:, 2])
    maximum_result = nisa.tensor_scalar(data=anchors_tile.broadcast_to((6, 9)), op0=nl.maximum, operand0=own[:, 0])
    subtract_result = nisa.tensor_tensor(minimum_result, maximum_result, op=nl.subtract)
    relu_result = nisa.activation(op=nl.relu, data=subtract_result)
    minimum_result_1 = nisa.tensor_scalar(data=anchors_tile_3.broadcast_to((6, 9)), op0=nl.minimum, operand0=own[:, 3])
    maximum_result_1 = nisa.tensor_scalar(data=anchors_tile_1.broadcast_to((6, 9)), op0=nl.maximum, operand0=own[:, 1])
    subtract_result_1 = nisa.tensor_tensor(minimum_result_1, maximum_result_1, op=nl.subtract)
    relu_result_1 = nisa.activation(op=nl.relu, data=subtract_result_1)
    common = nisa.tensor_tensor(relu_result, relu_result_1, op=nl.multiply)
    subtract_result_2 = nisa.tensor_tensor(anchors_tile_2.broadcast_to((6, 9)), anchors_tile.broadcast_to((6, 9)), op=nl.subtract)
    subtract_result_3 = nisa.tensor_tensor(anchors_tile_3.broadcast_to((6, 9)), anchors_tile_1.broadcast_to((6, 9)), op=nl.subtract)
    multiply_result = nisa.tensor_tensor(subtract_result_2, subtract_result_3, op=nl.multiply)
    subtract_result_4 = nisa.tensor_tensor(own[:, 2], own[:, 0], op=nl.subtract)
    subtract_result_5 = nisa.tensor_tensor(own[:, 3], own[:, 1], op=nl.subtract)
    multiply_result_1 = nisa.tensor_tensor(subtract_result_4, subtract_result_5, op=nl.multiply)
    areas = nisa.tensor_scalar(data=multiply_result, op0=nl.add, operand0=multiply_result_1)
    subtract_result_6 = nisa.tensor_tensor(areas, common, op=nl.subtract)
    overlap = nl.divide(common, subtract_result_6, dtype=np.float32)
    out = nl.ndarray((6, 9), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=overlap)
    return out


if __name__ == "__main__":
    boxes = np.zeros((6, 4), dtype=np.float32)
    anchors = np.zeros((4, 9), dtype=np.float32)
    nki.simulate_kernel(nki.jit(box_overlaps, platform_target="trn1"), boxes, anchors)
