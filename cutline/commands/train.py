from cutline.commands.group import Commands

command = Commands("train_", ("image", "caption", "keywords"), "Train a model on your own labels.")
