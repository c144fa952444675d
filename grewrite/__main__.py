from grewrite.cli.launch import launch

launch()
