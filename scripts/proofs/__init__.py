"""Long checks of the promise that nothing is lost. The tests run quick versions."""
