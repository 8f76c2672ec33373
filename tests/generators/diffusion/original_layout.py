"""Writes a tiny SD or SDXL pipeline as one file, under the original trainers' tensor names.

diffusers reads this layout and has no function that writes it.
"""

import re

import torch

_UNET = [
    (r"time_embedding\.linear_(\d)", lambda m: f"time_embed.{2 * int(m[1]) - 2}"),
    (r"add_embedding\.linear_(\d)", lambda m: f"label_emb.0.{2 * int(m[1]) - 2}"),
    (r"^conv_in", "input_blocks.0.0"),
    (r"^conv_norm_out", "out.0"),
    (r"^conv_out", "out.2"),
    (r"(resnets\.\d\.)norm1", r"\1in_layers.0"),
    (r"(resnets\.\d\.)conv1", r"\1in_layers.2"),
    (r"(resnets\.\d\.)norm2", r"\1out_layers.0"),
    (r"(resnets\.\d\.)conv2", r"\1out_layers.3"),
    ("time_emb_proj", "emb_layers.1"),
    ("conv_shortcut", "skip_connection"),
    (r"down_blocks\.(\d)\.resnets\.0", lambda m: f"input_blocks.{2 * int(m[1]) + 1}.0"),
    (r"down_blocks\.1\.attentions\.0", "input_blocks.3.1"),
    (r"down_blocks\.0\.downsamplers\.0\.conv", "input_blocks.2.0.op"),
    (r"mid_block\.resnets\.(\d)", lambda m: f"middle_block.{2 * int(m[1])}"),
    (r"mid_block\.attentions\.0", "middle_block.1"),
    (r"up_blocks\.(\d)\.resnets\.(\d)", lambda m: f"output_blocks.{2 * int(m[1]) + int(m[2])}.0"),
    (r"up_blocks\.0\.attentions\.(\d)", r"output_blocks.\1.1"),
    (r"up_blocks\.0\.upsamplers\.0", "output_blocks.1.2"),
]
_VAE = [
    ("conv_norm_out", "norm_out"),
    ("conv_shortcut", "nin_shortcut"),
    (r"down_blocks\.", "down."),
    (r"up_blocks\.(\d)", lambda m: f"up.{3 - int(m[1])}"),
    (r"samplers\.0", "sample"),
    (r"mid_block\.resnets\.(\d)", lambda m: f"mid.block_{int(m[1]) + 1}"),
    (r"mid_block\.attentions\.0", "mid.attn_1"),
    ("resnets", "block"),
    ("group_norm", "norm"),
    (r"to_out\.0", "proj_out"),
    (r"to_([qkv])", r"\1"),
]
_CLIP = [(r"^(text_model\.)?", "text_model.")]
_OPEN_CLIP = [
    (r"^text_model\.", ""),
    (r"embeddings\.position_embedding\.weight", "positional_embedding"),
    (r"embeddings\.token", "token"),
    ("final_layer_norm", "ln_final"),
    (r"encoder\.layers", "transformer.resblocks"),
    ("layer_norm", "ln_"),
    ("self_attn", "attn"),
    ("fc1", "c_fc"),
    ("fc2", "c_proj"),
]


def _original_name(name, rules):
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name


def original_unet_name(name):
    return _original_name(name, _UNET)


def _renamed(model, prefix, rules):
    return {prefix + _original_name(name, rules): t for name, t in model.state_dict().items()}


def _open_clip(model, prefix):
    tensors = _renamed(model, prefix, _OPEN_CLIP)
    projection = tensors.pop(f"{prefix}text_projection.weight")
    tensors[f"{prefix}text_projection"] = projection.T.contiguous()
    for name in [name for name in tensors if "q_proj." in name]:
        thirds = [tensors.pop(name.replace("q_proj", f"{third}_proj")) for third in "qkv"]
        tensors[name.replace("q_proj.", "in_proj_")] = torch.cat(thirds)
    return tensors


def original_tensors(pipeline):
    tensors = _renamed(pipeline.unet, "model.diffusion_model.", _UNET)
    tensors |= _renamed(pipeline.vae, "first_stage_model.", _VAE)
    if not hasattr(pipeline, "text_encoder_2"):
        return tensors | _renamed(pipeline.text_encoder, "cond_stage_model.transformer.", _CLIP)
    tensors |= _renamed(pipeline.text_encoder, "conditioner.embedders.0.transformer.", _CLIP)
    return tensors | _open_clip(pipeline.text_encoder_2, "conditioner.embedders.1.model.")
