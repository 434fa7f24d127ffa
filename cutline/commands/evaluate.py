from cutline.commands.group import Commands

command = Commands("evaluate_", ("image", "caption", "keywords", "search"), "Score a model against labels.")
