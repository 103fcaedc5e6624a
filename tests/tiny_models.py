"""Untrained models of a few thousand weights, made on the spot so that tests download nothing."""

import string


def _tokenizer(**options):
    import tokenizers
    import transformers

    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    letters = [*string.printable, *"¶姓名年龄张三李四岁："]
    vocabulary = {token: index for index, token in enumerate([*specials, *letters])}
    core = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="[UNK]"))
    core.decoder = tokenizers.decoders.Fuse()
    core.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    if "chat_template" not in options:
        core.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    names = dict(zip(("pad_token", "unk_token", "cls_token", "eos_token"), specials, strict=True))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **names, **options)


def _save(folder, make_model, tokenizer):
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = make_model(vocab_size=len(tokenizer), pad_token_id=0, **sizes)
    # Training leaves these as they are, so they must tell letters apart from the start.
    torch.nn.init.normal_(model.get_input_embeddings().weight)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def tiny_encoder(folder):
    import transformers

    return _save(
        folder, lambda **sizes: transformers.BertModel(transformers.BertConfig(**sizes)), _tokenizer()
    )


def tiny_decoder(folder):
    import transformers

    # The instruction is left out: letter by letter it would be most of the work.
    template = (
        "{% for turn in messages[1:] %}[CLS]{{ turn.content }}[SEP]{% endfor %}"
        "{% if add_generation_prompt %}[CLS]{% endif %}"
    )
    return _save(
        folder,
        lambda **sizes: transformers.LlamaForCausalLM(transformers.LlamaConfig(eos_token_id=3, **sizes)),
        _tokenizer(chat_template=template),
    )
